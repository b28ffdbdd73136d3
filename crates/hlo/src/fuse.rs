//! The `fuse` pass and its options.

use hlo_fusion::{Recompute, Remark, describe_products, split_around_anchors};
use hlo_ir::{Attribute, ElementType, Function, Module, Scalar, names};
use hlo_passes::{OptionInfo, OptionValue, Options, Pass, PassError, Settings, closest};
use hlo_target::Target;

const ANCHOR: OptionInfo = OptionInfo {
    name: "anchor",
    description: "Outline what feeds and what follows each call of this function, as in @f",
    default: OptionValue::text(""),
};
const GROUPS: OptionInfo = OptionInfo {
    name: "groups",
    description: "The groups of the anchor's results that must stay separate, as in 0:1+2",
    default: OptionValue::text(""),
};
const DEBUG: OptionInfo = OptionInfo {
    name: "debug",
    description: "Print the split around each anchor, dot and convolution",
    default: OptionValue::Flag(false),
};
const RECOMPUTE: OptionInfo = OptionInfo {
    name: "recompute",
    description: "Store no scores of attention, or of other chained products, even where that would be faster",
    default: OptionValue::Flag(false),
};
pub(crate) const OPTIONS: &[OptionInfo] = &[ANCHOR, GROUPS, DEBUG, RECOMPUTE];

pub(crate) struct Fuse {
    anchor: String,
    groups: String,
    debug: bool,
    recompute: Recompute,
    target: Target,
}

impl Fuse {
    pub fn new(settings: &Settings, target: Target) -> Self {
        let recompute = if settings.flag(&RECOMPUTE) { Recompute::Always } else { Recompute::ByCost };
        Self {
            anchor: settings.text(&ANCHOR),
            groups: settings.text(&GROUPS),
            debug: settings.flag(&DEBUG),
            recompute,
            target,
        }
    }

    /// The option `groups`, as `hlo.fusible` spells it.
    fn listed_groups(&self) -> Option<Attribute> {
        let index =
            |text: &str| Some(Attribute::Scalar(Scalar::from_int(ElementType::I64, text.parse::<u32>().ok()?.into())));
        let group = |text: &str| text.split('+').map(index).collect::<Option<_>>().map(Attribute::List);
        self.groups.split(':').map(group).collect::<Option<_>>().map(Attribute::List)
    }
}

impl Pass for Fuse {
    /// Marks the anchor as `hlo.fusible`, so that no earlier pass inlines it or changes its signature.
    fn prepare(&self, module: &mut Module) -> Result<(), PassError> {
        let fail = |message: String| PassError::new(&module.location, message);
        if self.anchor.is_empty() {
            return if self.groups.is_empty() { Ok(()) } else { Err(fail("`groups` needs an `anchor`".into())) };
        }
        let name = self.anchor.trim_start_matches('@').trim_matches('"');
        let Some(anchor) = module.function(name) else {
            let hint = closest(name, module.functions().map(|function| &**function.name()));
            let hint = hint.map(|closest| format!("; did you mean `@{closest}`?")).unwrap_or_default();
            return Err(fail(format!("there is no function `@{name}` to be the anchor{hint}")));
        };
        let calls = |it: &Function| it.walk(it.body()).any(|op| it.kind(op).callee() == Some(anchor.name()));
        if anchor.is_public() && !module.functions().any(calls) {
            return Err(PassError::new(&anchor.location, format!("nothing calls the anchor `@{name}`")));
        }
        let misspelt = || fail(format!("`groups` expects numbers of results, as in 0:1+2, found `{}`", self.groups));
        let mark = match anchor.attributes.get(names::FUSIBLE) {
            _ if !self.groups.is_empty() => self.listed_groups().ok_or_else(misspelt)?,
            Some(groups @ Attribute::List(_)) => groups.clone(),
            _ => Attribute::Unit,
        };
        module.function_mut(name).expect("it was found").attributes.insert(names::FUSIBLE, mark);
        Ok(())
    }

    fn run(&self, module: &mut Module, options: &Options) -> Result<(), PassError> {
        hlo_passes::legalize_custom_calls(module)?;
        let splits = split_around_anchors(module).map_err(at_all_places)?;
        for remark in hlo_fusion::fuse(module, self.target, options.fp, self.recompute) {
            options.journal.remark(&remark.location, remark.message);
        }
        if self.debug {
            let notes = splits.into_iter().chain(describe_products(module));
            notes.for_each(|note| options.journal.note(&note.location, note.message));
        }
        Ok(())
    }
}

fn at_all_places(places: Vec<Remark>) -> PassError {
    let mut places = places.into_iter().map(|place| (place.location, place.message));
    let (location, message) = places.next().unwrap_or_default();
    PassError { others: places.collect(), ..PassError::new(&location, message) }
}
