"""TypeScript's own syntax, which Node can't be asked about."""

import pytest

from scripts import evaluated
from toolint.syntax.script.parsing import Script


@pytest.mark.parametrize(
    ("snippet", "expected"),
    [
        ('const o = { a: "x" } as const satisfies object ;; (<any>o)!.a', "x"),
        ('const v = { C: "no" } as unknown as A.B.C | undefined ;; v.C + " known as a.b.c"', "no known as a.b.c"),
        ("const f = (t) => t satisfies A.B.C.D['e'] ;; f('x')", "x"),
        ("const o = { a: { b: 'x' } } ;; 'Go! ' + o!.a!.b + !o!.c + (1 + 2! * 3)", "Go! xtrue7"),
        ("const o = { a: 'x', get<T>(end: T) { return this.a + end; } } ;; await o.get<string>('y')", "xy"),
        ("const id = <T,>(value: T): T => value ;; id<string>('x')", "x"),
        ("const id = async <T,>(value: T) => value ;; await id<string>('x')", "x"),
        ("enum E { A, B = 5, C } ;; [E.A, E.C, E[5]]", "0,6,B"),
        ('const enum N { Read = "read", Both = `${Read}_all` } ;; Object.values(N)', "read,read_all"),
        ('namespace Names { export const read = "read"; } ;; Names.read', "read"),
        ("interface I { a: string }\ntype T = I;\ndeclare const d: T;\n1", "1"),
        ("function f(a: string): string;\nfunction f(this: void, a: any) { return a; }\nf('x')", "x"),
        ("class C { constructor(private a: string, readonly b = 2, c = 3) {} } ;; Object.values(new C('x'))", "x,2"),
        ("class C { twice = this.n * 2; constructor(public n: number) {} } ;; new C(2).twice", "4"),
        (
            "abstract class Base { abstract id: string; get label() { return this.id; } }\n"
            "class C extends Base implements I { override id = 'c'; }\nnew C().label",
            "c",
        ),
        ("const x = /* a */ [1, /* b */ 2].map(/* c */ (n /* d */) => n) // e\nx", "1,2"),
    ],
)
def test_types_are_transparent(tmp_path, snippet, expected):
    assert evaluated(tmp_path, snippet).exact == expected


def test_jsx_is_unknown_and_the_rest_counts(tmp_path):
    assert evaluated(tmp_path, 'const view = <a b="c">d & e</a>; const n = "x" ;; n', name="a.tsx").exact == "x"


def test_a_part_that_does_not_parse_is_unknown_and_the_rest_counts(tmp_path):
    text = evaluated(tmp_path, 'const a = "before";\nconst b = { x: 1, @@ };\nconst c = "after";\n[a, b.y, c]')
    assert (text.flat.split(",")[::2], len(text.holes)) == (["before", "after"], 1)


def test_an_imported_type_with_arguments_parses():
    script = Script("a.ts", "interface A {\n  b?: import('react').Ref<\n    Record<string, string>\n  >;\n}\n")
    assert not script.root.has_error
