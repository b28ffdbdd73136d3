//! The custom forms of tuples, casts, dynamic shapes and Shardy's ops. `parse::structure` reads them.

use hlo_ir::ops::Shardings;
use hlo_ir::{Op, OpKind};

use super::Printer;
use super::attribute::unless_empty;
use super::text::{Text, commas, integer_list, name, put, quoted};

impl Printer<'_> {
    pub(super) fn structural_form(&self, op: Op, depth: usize, out: &mut String) {
        let (operands, attributes) = (self.operands(op), self.attributes(op));
        let results = self.result_types(op);
        let (operand_types, functional) = (commas(self.operand_types(op)), self.functional_type(op));
        match self.function.kind(op).plain() {
            OpKind::ArithConstant(constant) => put!(out, attributes, " ", &constant.value),
            OpKind::TensorCast(_) => put!(out, " ", operands, attributes, " : ", operand_types, " to ", results),
            OpKind::CreateToken(_) | OpKind::ReplicaId(_) | OpKind::PartitionId(_) => {
                put!(out, attributes, " : ", results);
            }
            OpKind::Tuple(_) => put!(out, " ", operands, attributes, " : ", results),
            OpKind::GetTupleElement(member) => {
                put!(out, " ", operands, "[", i64::from(member.index), "]", attributes, " : ", functional);
            }
            OpKind::DynamicBroadcastInDim(broadcast) => {
                put!(out, " ", operands, ", dims = ", integer_list(&broadcast.broadcast_dimensions));
                put!(out, unless_empty(" ", &self.attributes_besides(op, "broadcast_dimensions")), " : ", functional);
            }
            OpKind::Mesh(mesh) => put!(out, " @", name(&mesh.sym_name), " = ", &*mesh.mesh.0, attributes),
            OpKind::ShardingConstraint(constraint) => {
                put!(out, " ", operands, " ", &*constraint.sharding.0, attributes, " : ", results);
            }
            OpKind::Reshard(reshard) => put!(out, " ", operands, " ", &*reshard.sharding.0, attributes, " : ", results),
            OpKind::ShardingGroup(group) => {
                put!(out, " ", operands, " group_id=", group.group_id, attributes, " : ", operand_types);
            }
            OpKind::PropagationBarrier(barrier) => {
                let direction = barrier.direction().unwrap_or_default();
                put!(out, " ", operands, " allowed_direction=", direction, attributes, " : ", results);
            }
            OpKind::ManualComputation(manual) => {
                put!(out, "(", operands, ")", shardings(Some(&manual.in_shardings), Some(&manual.out_shardings)));
                put!(out, " manual_axes=", &*manual.manual_axes.0, self.body(op, depth), attributes, " : ", functional);
            }
            OpKind::NamedComputation(named) => {
                put!(out, "<", quoted(named.name.as_bytes()), ">(", operands, ")");
                put!(out, shardings(named.in_shardings.as_ref(), named.out_shardings.as_ref()));
                put!(out, self.body(op, depth), attributes, " : ", functional);
            }
            other => unreachable!("the op table gives `{}` no special form", other.name()),
        }
    }

    /// ` (%a: T) { ops }`
    fn body(&self, op: Op, depth: usize) -> impl Text {
        let body = self.function.regions(op)[0];
        let arguments = commas(self.function.arguments(body).iter().map(|argument| self.argument(*argument)));
        move |out: &mut String| put!(out, " (", arguments, ") ", self.region(body, depth))
    }
}

fn shardings(inputs: Option<&Shardings>, outputs: Option<&Shardings>) -> impl Text {
    move |out: &mut String| {
        for (label, shardings) in [(" in_shardings=", inputs), (" out_shardings=", outputs)] {
            if let Some(Shardings(text)) = shardings {
                put!(out, label, &**text);
            }
        }
    }
}
