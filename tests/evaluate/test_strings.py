"""Strings are built as Python builds them."""

import pytest

from differential import assert_same, lines

KNOWN = r"""
f"{'a'!r} {1 + 2} {None} {1.5:.2f} {{x}} {7:03d}"
n = "a" ;; f"{n=} {n:>4}|{n:*^5}|{n:<{3}}|{'abcdef':.3}"
"%s and %r, %d%% %5s|%-3s|%.2f %03d %x" % ("a", "b", 3, "c", "d", 1.0, 7, 255)
"%(a)s %(b)s" % {"a": "x", "b": 2}
"%s %s" % (("a", "b") if A else ("c", "d"))
"{} {} {k} {{}}".format("a", 1, k="v") + "{1}{0}{d[k]}{l[0]}".format("a", "b", d={"k": "v"}, l=["z"])
"{a}".format_map({"a": "b"}) + "{a}".format(**{"a": "c"})
"{}|{}".format(*(["a", "b"] if A else ["c", "d"]))
("{} one" if A else "{} two").format("x")
t = ("{} " if A else "") + "{} end" ;; t.format("x", "y")
", ".join(["a", "", "b"]) + "-".join("xyz") + "".join({"k": 1})
"a b a".replace("a", "c") + "aaa".replace("a", "b", 2) + "ab".replace("", "-")
" a ".strip() + "xax".lstrip("x") + "a\n".rstrip() + "a_b".title() + "ß".upper()
"a,b,,c".split(",") + " a  b ".split() + "a.b.c".rsplit(".", 1) + "a\r\nb\n\nc".splitlines()
"a=b=c".partition("=") + "a=b=c".rpartition("=")
"get_x".removeprefix("get_") + "x.md".removesuffix(".md") + "abc"[::-1] + "abc"[-1] + "abcdef"[1:-2]
["ab".startswith(("x", "a")), "ab".endswith("b"), "abab".startswith("b", 1), "b" in "ab", "ab".find("b")]
"a".ljust(3) + "b".rjust(3, ".") + "c".center(3) + "7".zfill(3)
[("a",), (1, 2), (), {"k": None}, "it's"]
repr("a") + str(1) + format(3, "02d") + str(int(2.7)) + str(float(2)) + str(int("12")) + str(int(True))
textwrap.dedent("\n    a\n      b\n\n    c\n") + textwrap.indent("a\n\nb", "> ")
inspect.cleandoc("a\n    b\n      c\n    ")
string.Template("$a ${b} $$").substitute({"a": "x"}, b="y")
re.sub(r"(\w+)-(\w+)", r"\2_\1", "a-b c-d") + re.sub("a", lambda m: m.group(0).upper(), "aba", count=1)
re.findall(r"`(\w+)`", "`a` `b`") + [re.match(r"(?P<n>a)(b)?", "a").group("n"), re.search("z", "a")]
re.findall(r"a(b)?", "a ab")
re.compile("a", re.I).sub("b", "Aa".lower()) + re.escape("a.b")
s = "a" + (" b" if A else "") + (" " if B else "") ;; s.strip() + "|"
s = ("x" if A else "") + " a " + ("y" if B else "") ;; s.strip() + "|"
s = "get_" + ("a" if A else "b") ;; [s == "get_a", s.endswith("a"), s[:5], s[-1], "ab" in s, "_b" in s, len(s)]
s = "get_" + ("a" if A else "b") ;; s.replace("get_b", "z") + s.upper() + re.sub("_b", "", s)
s = "x " + ("a" if A else "") + " a" ;; s.replace("a", "b", 1)
"=" * 3 + "ab" * 2 + 2 * "c"
"""
# Python's value or an unknown one, but never another.
HARD = r"""
n = len(os.sep) ;; "abcdef"[:n]
"abc".strip(os.sep + "a")
"a b".replace(" ", "_", len(os.sep) - 1)
"{:{w}}|".format("a", w=3)
"%c %i" % (65, 2.5)
re.compile("a").search("ab", 1)
int("11", 2)
string.Template("$a $b").safe_substitute(a="x")
s = "a" + ("b" if A else "") ;; "".join(c + "." for c in s)
"""


@pytest.mark.parametrize("snippet", lines(KNOWN))
def test_a_string_is_what_python_gives(tmp_path, snippet):
    assert_same(tmp_path, snippet)


@pytest.mark.parametrize("snippet", lines(HARD))
def test_a_hard_string_is_right_or_unknown(tmp_path, snippet):
    assert_same(tmp_path, snippet, may_be_unknown=True)
