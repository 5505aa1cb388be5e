import pytest

from sphinx_copyfrom.core.location import NOWHERE
from sphinx_copyfrom.sources.document import ParameterDescription, Subject
from sphinx_copyfrom.sources.dtype_lists import promised_dtypes


def promised(text, kind="Tensor", name="x"):
    """A dtype that is promised only under a condition has a question mark."""
    found = promised_dtypes(ParameterDescription(NOWHERE, Subject(), (name,), kind, text))
    return " ".join(dtype + "?" * has_condition for dtype, has_condition in found.items())


@pytest.mark.parametrize(
    ("text", "dtypes"),
    [
        ("May be float16, float32 or int64.", "float16 float32 int64"),
        ("输入，数据类型为：float32、float64或int32。", "float32 float64 int32"),
        ("Der Datentyp ist float32 oder complex64.", "float32 complex64"),
        ("Tyyppi on float32 tai bfloat16.", "float32 bfloat16"),
        ("``np.uint8``, 'bool', :class:`~lib.int8` or\n`Float64`.", "uint8 bool int8 float64"),
        ("One of:\n\n- float32\n\n- int8\n", "float32 int8"),
        ("Its dtype is bool.", "bool"),
        ("A bool, or an array.", ""),
        ("An array of bool.", "bool"),
        ("A bool tensor.", "bool"),
        ("float16/32/64 or int8.", "float16 float32 float64 int8"),
        ("A float32 or int64 array that is not empty.", "float32 int64"),
        ("An array (no NaNs) of float32.", "float32"),
        ("float16 arrays are not supported.", ""),
        ("See float32_max, to_int8 and float320.", ""),
        ("Not float16.", ""),
        ("float32 or float64, not float16.", "float32 float64"),
        ("float32 (not float16 or int8).", "float32"),
        ("float32, but float16 is not supported.", "float32"),
        ("float32 is supported and float16 is not.", "float32"),
        ("float16 and int8 aren't supported. Use float32.", "float32"),
        ("Any dtype except float16, int8 and bool.", ""),
        ("Unsupported:\n\n- float16\n\n- int8\n", ""),
        ("It must not be empty. Its dtype is int8.", "int8"),
        ("A non-empty array of int8.", "int8"),
        ("数据类型为 float32，不支持 float16、int8。", "float32"),
        ("数据类型为非负 int32，维度不超过 4。", "int32"),
        ("支持任意类型，float16 除外。", ""),
        ("float32 です。float16 はサポートされていません。", "float32"),
        ("float32, aber nicht float16.", "float32"),
        ("float32 ; pas de float16.", "float32"),
        ("int32 is converted to float64.", "int32"),
        ("float32. The result is int64.", "float32"),
        ("float32 or int8. The default is float64.", "float32 int8"),
        ("float32. On a GPU, also float16.", "float32 float16?"),
        ("float32. If ``soft`` is set, int64.", "float32 int64?"),
        ("数据类型为 float32。另外，在 GPU 计算中支持 float16。", "float32 float16?"),
    ],
)
def test_the_text(text, dtypes):
    assert promised(text) == dtypes


@pytest.mark.parametrize(
    ("name", "kind", "dtypes"),
    [
        ("x", "ndarray of int8 or uint8, optional", "int8 uint8 float32"),
        ("x", "NDArray[np.int8] | int16", "int8 float32"),
        ("x", "int8 or Tensor", "float32"),
        ("x", "(N, D) double or uint8 array", "uint8 float32"),
        ("x", "ndarray of bool", "bool float32"),
        ("x", "bool or ndarray", "float32"),
        ("x", "", "float32"),
        ("dtype", "", ""),
        ("out_dtype", "Tensor", ""),
        ("kind", "str | np.dtype", ""),
        ("level", "str, optional", ""),
    ],
)
def test_the_name_and_the_type(name, kind, dtypes):
    assert promised("Takes float32.", kind, name) == dtypes
