//! Making functions private, so that `symbol-dce` may erase them.

use hlo_ir::{Module, Visibility};

use crate::{OptionInfo, OptionValue, Options, Pass, PassError, Settings};

const EXCLUDE: OptionInfo =
    OptionInfo { name: "exclude", description: "The functions that stay as they are", default: OptionValue::text("") };
pub const OPTIONS: &[OptionInfo] = &[EXCLUDE];

pub struct SymbolPrivatize {
    excluded: Vec<String>,
}

impl SymbolPrivatize {
    pub fn new(settings: &Settings) -> Self {
        Self { excluded: settings.list(&EXCLUDE) }
    }
}

impl Pass for SymbolPrivatize {
    fn reads_returns(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let chosen =
            module.functions_mut().filter(|function| !self.excluded.iter().any(|name| **name == **function.name()));
        chosen.for_each(|function| function.visibility = Some(Visibility::Private));
        Ok(())
    }
}
