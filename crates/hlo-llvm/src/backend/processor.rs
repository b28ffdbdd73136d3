//! What code is generated for.

use hlo_target::GpuArch;
use inkwell::targets::TargetMachine;

use crate::Processor;

impl Processor {
    pub fn host() -> Self {
        Self {
            name: TargetMachine::get_host_cpu_name().to_string(),
            features: TargetMachine::get_host_cpu_features().to_string(),
        }
    }

    pub(crate) fn has(&self, feature: &str) -> bool {
        self.features.split(',').any(|entry| entry.strip_prefix('+') == Some(feature))
    }
}

#[derive(Clone, Copy)]
pub enum Machine<'a> {
    Gpu(GpuArch),
    Host(&'a Processor),
}

impl Machine<'_> {
    pub fn is_gpu(self) -> bool {
        matches!(self, Self::Gpu(_))
    }
}
