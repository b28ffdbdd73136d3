//! A function's name and signature as attributes, which is how the generic form and bytecode hold them.

use super::{Function, Visibility};
use crate::{Attribute, Dictionary, Type};

impl Visibility {
    pub fn name(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Nested => "nested",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Public, Self::Private, Self::Nested].into_iter().find(|visibility| visibility.name() == name)
    }
}

impl Function {
    /// The properties of its `func.func`.
    pub fn header(&self) -> Dictionary {
        let mut properties = Dictionary::default();
        properties.insert("sym_name", Attribute::string(self.name()));
        properties.insert("function_type", Attribute::FunctionType(self.signature().into()));
        properties.put("sym_visibility", &self.visibility.map(|it| Attribute::string(it.name())));
        for (name, all) in [("arg_attrs", &self.argument_attributes), ("res_attrs", &self.result_attributes)] {
            if !all.iter().all(Dictionary::is_empty) {
                properties.insert(name, Attribute::List(all.iter().cloned().map(Attribute::Dictionary).collect()));
            }
        }
        properties
    }

    /// This body, with a [`Self::header`] and any other attributes.
    pub fn with_header(self, mut attributes: Dictionary) -> Result<Self, Box<dyn std::error::Error>> {
        let mut function = self.renamed(attributes.take::<String>("sym_name")?.into());
        let Attribute::FunctionType(ty) = attributes.take("function_type")? else {
            return Err("expects the attribute `function_type` to be a function type".into());
        };
        if let Some(name) = attributes.take::<Option<String>>("sym_visibility")? {
            function.visibility = Some(Visibility::from_name(&name).ok_or("must be public, private or nested")?);
        }
        let body = function.body();
        if function.is_declaration() && function.arguments(body).is_empty() {
            ty.inputs.iter().for_each(|input| _ = function.add_argument(body, input.clone()));
        }
        let taken = function.types(function.arguments(body));
        if taken != ty.inputs {
            let (declared, taken) = (Type::display_list(&ty.inputs), Type::display_list(&taken));
            return Err(format!("is declared to take {declared}, but its body takes {taken}").into());
        }
        function.argument_attributes = dictionaries(&mut attributes, "arg_attrs", ty.inputs.len())?;
        function.result_attributes = dictionaries(&mut attributes, "res_attrs", ty.results.len())?;
        (function.result_types, function.attributes) = (ty.results.clone(), attributes);
        Ok(function)
    }
}

fn dictionaries(attributes: &mut Dictionary, name: &str, count: usize) -> Result<Vec<Dictionary>, String> {
    let as_dictionary = |item| if let Attribute::Dictionary(entries) = item { Some(entries) } else { None };
    let dictionaries = match attributes.remove(name) {
        None => Some(Vec::new()),
        Some(Attribute::List(items)) if items.len() == count => items.into_iter().map(as_dictionary).collect(),
        Some(_) => None,
    };
    dictionaries.map(unless_all_empty).ok_or_else(|| format!("expects `{name}` to be a list of {count} dictionaries"))
}

/// The attributes of arguments or results, as a function keeps them.
pub fn unless_all_empty(dictionaries: Vec<Dictionary>) -> Vec<Dictionary> {
    if dictionaries.iter().all(Dictionary::is_empty) { Vec::new() } else { dictionaries }
}
