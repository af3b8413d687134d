"""The grammar of PRISM's language for MDPs and DTMCs. Operators are listed from the weakest to the strongest.

It also has what Storm adds: `%`, `a = !b`, a label with no quotes, and `rate`, `prob` and `func` as names.
"""

from functools import cache
from typing import NoReturn

from lark import Lark, Token, Tree, UnexpectedInput

from structured_rl.formats.files import UnreadableFile

Node = Tree[Token]

_GRAMMAR = r"""
program: (model_type | constant | formula | label | global_variable | module | copy | rewards | initial | UNSUPPORTED)*
values: value ("," value)*
value: NAME "=" "+"? expression

!model_type: "mdp" | "nondeterministic" | "dtmc" | "probabilistic"
constant: constant_type NAME ["=" expression] ";"
constant_type: "const" "int"? -> int | "const" "bool" -> bool | ("const" "double" | RATE_OR_PROB) -> double
formula: "formula" NAME "=" expression ";"
label: "label" (QUOTED | NAME) "=" expression ";"
global_variable: "global" variable
initial: "init" expression "endinit"
rewards: "rewards" [QUOTED] reward* "endrewards"
reward: [action] expression ":" expression ";"

module: "module" NAME variable* command* "endmodule"
copy: "module" NAME "=" NAME "[" renaming ("," renaming)* "]" "endmodule"
renaming: NAME "=" NAME
variable: NAME ":" domain ["init" expression] ";"
domain: "[" expression ".." expression "]" | "bool" -> booleans | "int" -> integers
command: action expression "->" (certain_branch | branch ("+" branch)*) ";"
action: "[" [NAME] "]"
certain_branch: update
branch: expression ":" update
update: assignment ("&" assignment)* | "true"
assignment: "(" PRIMED "=" expression ")"

?expression: implication | implication ("?" expression ":" implication)+ -> conditional
?implication: equivalence ("=>" equivalence)*
?equivalence: disjunction | disjunction (IFF disjunction)+ -> chain
?disjunction: conjunction ("|" conjunction)*
?conjunction: negation ("&" negation)*
?negation: equality | NOT negation -> prefix
?equality: relation | relation ((EQUAL | UNEQUAL) compared)+ -> chain
?compared: relation | NOT compared -> prefix
?relation: sum | sum ORDER sum -> chain
?sum: product | product ((PLUS | MINUS) product)+ -> chain
?product: power | power (TIMES power)+ -> chain
?power: signed | signed POWER signed -> chain
?signed: atom | MINUS signed -> prefix
?atom: NUMBER -> number
    | "true" -> true
    | "false" -> false
    | NAME -> name
    | NAME "(" expression ("," expression)* ")" -> call
    | _FUNC "(" NAME ("," expression)+ ")" -> call
    | "(" expression ")"

UNSUPPORTED: /(ctmc|stochastic|ctmdp|ma|pomdp|popta|pta|smg|csg|lts|system)\b/
NAME: /[A-Za-z_]\w*/
PRIMED.2: /[A-Za-z_]\w*\s*'/
RATE_OR_PROB.2: /(rate|prob)(?=\s+\w+\s*[=;])/
_FUNC.2: /func(?=\s*\()/
QUOTED: /"[^"\n]*"/
NUMBER: /([0-9]*\.[0-9]+|[0-9]+\.(?!\.)|[0-9]+)([eE][-+]?[0-9]+)?/
IFF: "<=>"
NOT: "!"
EQUAL: "="
UNEQUAL: "!="
ORDER: /<=(?!>)|>=|<(?!=)|>/
PLUS: "+"
MINUS: "-"
TIMES: "*" | "/"
POWER: "^" | "%"
%ignore /(\s|\/\/[^\n\r]*)+/
"""


def parse(text: str, start: str = "program") -> Node:
    try:
        return _parser().parse(text, start)
    except UnexpectedInput as cause:
        at_the_end = getattr(cause, "token", None) == ""
        found = "the end" if at_the_end else repr(text[cause.pos_in_stream :][:20].splitlines()[0])
        raise UnreadableFile(f"line {cause.line}, column {cause.column}: PRISM does not expect {found}") from None


@cache
def _parser() -> Lark:
    callbacks = {"UNSUPPORTED": _refuse}
    return Lark(
        _GRAMMAR, parser="lalr", start=["program", "values"], propagate_positions=True, lexer_callbacks=callbacks
    )


def _refuse(word: Token) -> NoReturn:
    raise UnreadableFile(f"line {word.line}: `{word}` cannot be read; only an MDP or a DTMC with no `system` can")
