//! The custom forms of `arith`, `shape` and `tensor`, as the op table lays them out. `print::core_dialects` writes them.

use hlo_ir::ops::{Core, CoreOp, Piece, ROUNDING_MODES, Site, Types};
use hlo_ir::{Attribute, DYNAMIC, ElementType, Literal, OpKind, Scalar, TensorType, Type};
use nom::Parser as _;
use nom::combinator::opt;
use nom::error::context;
use nom::sequence::delimited;

use super::op::Draft;
use super::token::{identifier, integer, integer_list, keyword, list, punctuation};
use super::{Parser, Result};

impl<'a> Parser<'a> {
    pub(super) fn core_form(&mut self, name: &str, op: CoreOp, draft: &mut Draft<'a>) -> Result<()> {
        if let [Piece::Structured(_)] = op.form() {
            return self.structured_form(name, op, draft);
        }
        let mut operand_counts = Vec::new();
        for piece in op.form() {
            let before = draft.operands.len();
            self.piece(*piece, draft)?;
            match piece {
                Piece::Operand | Piece::Mixed(_) => operand_counts.push((draft.operands.len() - before) as i64),
                Piece::OperandCounts => {
                    let counts = Attribute::Array(ElementType::I32, operand_counts.clone());
                    draft.attributes.insert(Core::OPERAND_COUNTS, counts);
                }
                _ => {}
            }
        }
        if draft.result_types.is_empty() {
            let operands = draft.operands.iter().map(|operand| self.function.ty(operand.value).clone()).collect();
            let kind = OpKind::from(Core::take(op, &mut draft.attributes.clone()));
            let inferred = kind.infer(&Site { operands, ..Site::default() });
            draft.result_types = inferred.map_err(|error| self.error(name, format!("`{name}` {error}")))?;
        }
        Ok(())
    }

    fn piece(&mut self, piece: Piece, draft: &mut Draft<'a>) -> Result<()> {
        match piece {
            Piece::Word(word) if word.starts_with(char::is_alphabetic) => self.read(keyword(word))?,
            Piece::Word(word) => self.expect(word)?,
            Piece::Operand => draft.operands.push(self.operand()?),
            Piece::Operands => self.bare_operands(draft)?,
            Piece::TypedOperands if self.at("%") => {
                let first = draft.operands.len();
                self.bare_operands(draft)?;
                self.expect(":")?;
                self.operand_types(draft, first)?;
            }
            Piece::Parenthesized => {
                self.expect("(")?;
                draft.operands.push(self.operand()?);
                self.expect(")")?;
            }
            Piece::Enclosed(open, close) => {
                draft.operands.extend(self.list::<_, Vec<_>>(open, Self::operand, close)?)
            }
            Piece::DynamicSizes if self.at("[") => self.piece(Piece::Enclosed("[", "]"), draft)?,
            Piece::Attributes => self.optional_entries_into(&mut draft.attributes)?,
            Piece::TypeOf(place) => {
                let operand = draft.operands.get(place).ok_or_else(|| self.expected("an operand before the type"))?;
                self.ty().and_then(|ty| self.check_use(operand, &ty))?;
            }
            Piece::OperandTypes if !draft.operands.is_empty() => self.operand_types(draft, 0)?,
            Piece::ResultTypes => draft.result_types = self.commas(Self::ty)?,
            Piece::FunctionType => {
                let (start, operands);
                (start, (operands, draft.result_types)) = (self.rest, self.function_type()?);
                self.check_uses(&draft.operands, &operands, start)?;
            }
            Piece::ConditionType => {
                let condition = draft.operands.first().map(|condition| self.function.ty(condition.value));
                if condition.and_then(Type::as_scalar).is_none() {
                    self.piece(Piece::TypeOf(0), draft).and_then(|()| self.expect(","))?;
                }
            }
            _ => {
                if let Some((value, name)) = self.property(piece, draft)?.zip(piece.property()) {
                    draft.attributes.insert(name, value);
                }
            }
        }
        Ok(())
    }

    /// The types of the operands from `first` on.
    fn operand_types(&mut self, draft: &Draft<'a>, first: usize) -> Result<()> {
        let (start, types) = (self.rest, self.commas::<_, Types>(Self::ty)?);
        self.check_uses(&draft.operands[first..], &types, start)
    }

    /// `None` if the piece spells no property, or is left out.
    fn property(&mut self, piece: Piece, draft: &mut Draft<'a>) -> Result<Option<Attribute>> {
        let among = |words: &'static [&str]| identifier.map_opt(|word| words.iter().position(|known| *known == word));
        let number = |ty, value: i64| Attribute::Scalar(Scalar::from_int(ty, value.into()));
        Ok(match piece {
            Piece::Mixed(_) => {
                let entry = |parser: &mut Self| match parser.at("%") {
                    true => parser.operand().map(|operand| draft.operands.push(operand)).map(|()| DYNAMIC),
                    false => parser.read(integer),
                };
                Some(Attribute::Array(ElementType::I64, self.list("[", entry, "]")?))
            }
            Piece::Predicate(words) => {
                Some(number(ElementType::I64, self.read(context("a predicate", among(words)))? as i64))
            }
            Piece::Rounding => self.read(opt(among(ROUNDING_MODES)))?.map(|it| number(ElementType::I32, it as i64)),
            Piece::Flags { word, .. } if self.eat_keyword(word) => {
                piece.flags(&self.read(list("<", context("a flag", identifier), ">"))?.join(match word {
                    "fastmath" => ",",
                    _ => ", ",
                }))
            }
            Piece::Flag(word, _) => self.eat_keyword(word).then_some(Attribute::Unit),
            Piece::Property(_) => Some(self.attribute()?),
            Piece::Size => Some(number(ElementType::Index, self.read(integer)?)),
            Piece::Extents => {
                self.optional_entries_into(&mut draft.attributes)?;
                let extents = self.read(integer_list)?;
                let ty = TensorType::new([extents.len() as i64], ElementType::Index);
                let elements = extents.into_iter().map(|extent| Scalar::from_int(ElementType::Index, extent.into()));
                Literal::from_elements(ty, elements).map(Attribute::Dense)
            }
            Piece::Axis => {
                let axis = delimited((keyword("dim"), punctuation("(")), integer, punctuation(")"));
                Some(number(ElementType::I64, self.read(axis)?))
            }
            _ => None,
        })
    }
}
