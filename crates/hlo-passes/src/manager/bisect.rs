//! Finding the rewrite that made a module wrong.

use std::sync::Arc;

use hlo_ir::Module;

use super::PassManager;
use crate::{Journal, Options, PassError, Step};

impl PassManager {
    /// Given that the whole pipeline makes `original` wrong: a step that turns a right module into a wrong one.
    pub fn bisect(
        &self,
        original: &Module,
        options: &Options,
        mut is_wrong: impl FnMut(&Module) -> bool,
    ) -> Result<Step, PassError> {
        let run_for = |steps: usize| {
            let options = Options {
                journal: Arc::new(Journal::with_limits(Some(steps), options.max_rewrites)),
                ..options.clone()
            };
            let mut module = original.clone();
            self.run_with(&mut module, &options, &mut |_, _, _| {})?;
            let entries = options.journal.entries();
            Ok((module, entries.steps, entries.last_step.clone()))
        };
        let (mut right, (_, mut wrong, mut culprit)) = (0, run_for(usize::MAX)?);
        while right + 1 < wrong {
            let (module, steps, last_step) = run_for(right.midpoint(wrong))?;
            if is_wrong(&module) { (wrong, culprit) = (steps, last_step) } else { right = steps }
        }
        Ok(culprit)
    }
}
