//! Choosing whether the module is written as VHLO, and for which version. In memory it stays StableHLO.

use hlo_ir::Module;

use super::legalize::{TARGET, parse_target};
use crate::{OptionInfo, OptionValue, Options, Pass, PassError, PassInfo};

const OTHER_DIALECTS: OptionInfo = OptionInfo {
    name: "allow-other-dialects",
    description: "Keep the ops that VHLO does not have, where it would fail",
    default: OptionValue::Flag(false),
};

pub fn passes() -> [PassInfo; 3] {
    [
        PassInfo::new(
            "stablehlo-legalize-to-vhlo",
            "Write the module as VHLO",
            const { &[OTHER_DIALECTS] },
            |settings| Form { version: Some("current".to_owned()), allows_others: settings.flag(&OTHER_DIALECTS) },
        ),
        PassInfo::new("vhlo-to-version", "Write it as the VHLO of one version", const { &[TARGET] }, |settings| Form {
            version: Some(settings.text(&TARGET)),
            allows_others: true,
        }),
        PassInfo::new("vhlo-legalize-to-stablehlo", "Write it as StableHLO", &[], |_| Form {
            version: None,
            allows_others: true,
        }),
    ]
}

struct Form {
    version: Option<String>,
    allows_others: bool,
}

impl Pass for Form {
    fn reads_returns(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        for function in module.functions().filter(|_| !self.allows_others) {
            if let Some(op) =
                function.walk(function.body()).find(|op| hlo_vhlo::first_with_op(function.kind(*op).name()).is_none())
            {
                let message = format!(
                    "VHLO has no `{}`; legalize it first, or set `allow-other-dialects`",
                    function.kind(op).name()
                );
                return Err(PassError::new(function.op_location(op), message));
            }
        }
        module.vhlo = self.version.as_deref().map(parse_target).transpose()?;
        Ok(())
    }
}
