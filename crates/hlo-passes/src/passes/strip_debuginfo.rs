//! Forgetting where ops came from. Errors still quote the text that was read.

use hlo_ir::{Location, Module, OriginKind};

use crate::{Options, Pass, PassError};

pub struct StripDebugInfo;

impl Pass for StripDebugInfo {
    fn reads_returns(&self) -> bool {
        false
    }

    fn run(&self, module: &mut Module, _: &Options) -> Result<(), PassError> {
        let unknown = Location::from(OriginKind::Unknown).origin;
        module.locations_mut().for_each(|location| location.origin.clone_from(&unknown));
        Ok(())
    }
}
