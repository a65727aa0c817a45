//! The part of `onnx.proto` that export writes, with that file's names and field numbers.

use crate::device::DType;

macro_rules! messages {
    ($($message:ident { $($field:ident: $type:ty = ($($options:tt)*);)* })*) => {$(
        #[derive(Clone, PartialEq, prost::Message)]
        pub(super) struct $message {
            $(#[prost($($options)*)] pub $field: $type,)*
        }
    )*};
}

messages! {
    Model {
        ir_version: i64 = (int64, tag = "1");
        producer_name: String = (string, tag = "2");
        producer_version: String = (string, tag = "3");
        graph: Graph = (message, required, tag = "7");
        opset_import: Vec<OperatorSet> = (message, repeated, tag = "8");
    }
    OperatorSet {
        domain: String = (string, required, tag = "1");
        version: i64 = (int64, tag = "2");
    }
    Graph {
        node: Vec<Node> = (message, repeated, tag = "1");
        name: String = (string, tag = "2");
        initializer: Vec<Tensor> = (message, repeated, tag = "5");
        input: Vec<ValueInfo> = (message, repeated, tag = "11");
        output: Vec<ValueInfo> = (message, repeated, tag = "12");
    }
    Node {
        input: Vec<String> = (string, repeated, tag = "1");
        output: Vec<String> = (string, repeated, tag = "2");
        name: String = (string, tag = "3");
        op_type: String = (string, tag = "4");
        attribute: Vec<Attribute> = (message, repeated, tag = "5");
    }
    Attribute {
        name: String = (string, tag = "1");
        f: Option<f32> = (float, optional, tag = "2");
        i: Option<i64> = (int64, optional, tag = "3");
        s: Option<String> = (string, optional, tag = "4");
        ints: Vec<i64> = (int64, repeated, packed = "false", tag = "8");
        kind: i32 = (int32, tag = "20");
    }
    Tensor {
        dims: Vec<i64> = (int64, repeated, packed = "false", tag = "1");
        data_type: i32 = (int32, tag = "2");
        name: String = (string, tag = "8");
        raw_data: Vec<u8> = (bytes = "vec", tag = "9");
        external_data: Vec<Entry> = (message, repeated, tag = "13");
        data_location: i32 = (int32, tag = "14");
    }
    Entry {
        key: String = (string, tag = "1");
        value: String = (string, tag = "2");
    }
    ValueInfo {
        name: String = (string, tag = "1");
        of_type: Type = (message, required, tag = "2");
    }
    Type {
        tensor_type: TensorType = (message, required, tag = "1");
    }
    TensorType {
        elem_type: i32 = (int32, tag = "1");
        shape: Shape = (message, required, tag = "2");
    }
    Shape {
        dim: Vec<Dimension> = (message, repeated, tag = "1");
    }
    Dimension {
        dim_value: Option<i64> = (int64, optional, tag = "1");
        dim_param: Option<String> = (string, optional, tag = "2");
    }
}

/// The `data_location` of a tensor whose values are in another file.
pub(super) const EXTERNAL: i32 = 1;

pub(super) fn data_type(dtype: DType) -> i32 {
    match dtype {
        DType::F32 => 1,
        DType::U8 => 2,
        DType::I32 => 6,
        DType::I64 => 7,
        DType::Bool => 9,
        DType::F16 => 10,
        DType::F64 => 11,
        DType::U32 => 12,
        DType::BF16 => 16,
    }
}

pub(super) fn float(name: &str, value: f64) -> Attribute {
    Attribute { name: name.into(), kind: 1, f: Some(value as f32), ..Attribute::default() }
}

pub(super) fn int(name: &str, value: i64) -> Attribute {
    Attribute { name: name.into(), kind: 2, i: Some(value), ..Attribute::default() }
}

pub(super) fn text(name: &str, value: &str) -> Attribute {
    Attribute { name: name.into(), kind: 3, s: Some(value.into()), ..Attribute::default() }
}

pub(super) fn ints(name: &str, values: impl IntoIterator<Item = usize>) -> Attribute {
    let ints = values.into_iter().map(|value| value as i64).collect();
    Attribute { name: name.into(), kind: 7, ints, ..Attribute::default() }
}
