"""What can be wrong with a signature."""

from ...core.findings import Rule

MISSING_OBJECT = Rule(
    name="missing-object",
    summary="A directive, a title or a fence names an object that does not exist.",
    bad=".. py:function:: lib.rescale(x, factor=2)",
    good=".. py:function:: lib.scale(x, factor=2)",
)
BAD_SIGNATURE = Rule(
    name="bad-signature",
    summary="A signature has a stray or full-width mark, or repeats a parameter.",
    bad=".. py:function:: lib.scale(x, factor=2):",
    good=".. py:function:: lib.scale(x, factor=2)",
)
SIGNATURE_MISMATCH = Rule(
    name="signature-mismatch",
    summary="A signature has a wrong name, order or default, or omits a required parameter.",
    bad=".. py:function:: lib.scale(x, factor=1)",
    good=".. py:function:: lib.scale(x, factor=2)",
)
SIGNATURE_INCOMPLETE = Rule(
    name="signature-incomplete",
    severity="warning",
    summary="A signature omits an optional parameter, or only some of its defaults.",
    bad=".. py:function:: lib.scale(x)",
    good=".. py:function:: lib.scale(x, factor=2)",
)
WRONG_KIND = Rule(
    name="wrong-kind",
    severity="warning",
    summary="A class is documented as a function, a property as a method, or the like.",
    bad=".. py:class:: lib.scale(x, factor=2)",
    good=".. py:function:: lib.scale(x, factor=2)",
)
