//! Replica groups that are given as axes of a mesh.

use std::sync::Arc;

use hlo_ir::Attribute;
use nom::sequence::{delimited, terminated};

use super::token::{identifier, integer, punctuation};
use super::{Parser, Result};

impl Parser<'_> {
    /// `<field = value, ...>`, where a list holds records.
    pub(super) fn mesh_record(&mut self, kind: &str) -> Result<Attribute> {
        let field = |parser: &mut Self| -> Result<(Arc<str>, Attribute)> {
            let name = parser.read(terminated(identifier, punctuation("=")))?;
            Ok((name.into(), parser.nested(Self::mesh_field)?))
        };
        Ok(Attribute::Record { kind: kind.into(), fields: self.list("<", field, ">")? })
    }

    fn mesh_field(&mut self) -> Result<Attribute> {
        if self.at("[") {
            let axis =
                |parser: &mut Self| if parser.at("<") { parser.mesh_record("mesh_axis") } else { parser.attribute() };
            return self.list("[", axis, "]").map(Attribute::List);
        }
        if !self.at("(") {
            return self.field_value();
        }
        let (before, size) = self.read((delimited(punctuation("("), integer, punctuation(")")), integer))?;
        let fields =
            [("pre_size", before), ("size", size)].map(|(name, it)| (name.into(), Attribute::Scalar(it.into())));
        Ok(Attribute::Record { kind: "sub_axis_info".into(), fields: fields.into() })
    }
}
