"""The wording of a rule in English.

The same word orders or reports according to where it stands: "never retry" against "it never retries". So most
wordings count only where they open a clause, as an imperative does.
"""

import re


def _pattern(source: str) -> re.Pattern[str]:
    """Alternatives, one or more a line. A space is a space, and the last word must be whole."""
    return re.compile(r"(?<![\w'])(?:" + "|".join(line.strip() for line in source.strip().splitlines()) + r")(?![\w'])")


# Not an inflected verb, as in "never works" or "only failed".
_PLAIN = r"(?!(?:\w*[^\Wsu]s|\w*[^\We]ed|seen|been|had|got|saw|ran|did|thought|heard|knew|went|\w{3,}ing)\b)\w+"
# After a negation, these tell of a state of mind or of a fault.
_REPORTS = (
    r"(?:(?:really|even|quite|actually|fully) )?(?:know|think|see|understand|get|mind|worry|care|remember|recall|seem"
    r"|believe|feel|like|have|work(?! on| in| around)|exist|appear|match|pass(?! \w)|matter|hesitate|find|agree|we|you|i|they)\b"
)
_NEED = r"(?:needs?|has|have|got) to"
_LASTING = (
    r"(?:not|never|always|only|all|still|stay|remain|keep|match|follow|respect|use|preserve|avoid|continue|just"
    r"|be (?:kept|the same|consistent|identical|compatible|backwards?|idempotent|unique|exactly|written|no|in))"
)
_CHANGING = (
    r"(?:chang|touch|break|modify|edit|add|us|introduc|alter|affect|remov|delet|los|creat|duplicat|ask|commit|push"
    r"|mak|writ|rewrit|install|run|impact|expos|implement|disturb|mess|rely)\w*ing"
)

_CLAUSE_BREAK = re.compile(r"[,;:()—–!…]|\.\.+| (?:-+>?|and|but|so|then|&)(?= )| (?=please |pls |just )")
_FILLERS = re.compile(
    r"[^\w§]*+(?:(?:please|pls|plz|just|also|and|but|so|then|now|ok|okay|yes|yeah|oh|actually|again|btw|hey|well|still"
    r"|simply|definitely|absolutely|ideally|maybe|for now|let'?s|let us|try to|try and|we'?ll|you can"
    r"|i (?:want|need) you to|i'?d like you to) ++)*+"
)
_OPENS_A_RULE = _pattern(rf"""
    (?:do ?n[o']?t|never) (?!{_REPORTS}){_PLAIN}|don'?t$|do not$|don'?t worry about|try not to
    (?:always|only|strictly|exclusively) (?!(?:if|when|one|the|a|thing|problem|issue)\b){_PLAIN}|only (?:if|when|the|one|§)
    not (?:touch|change|use|add|do|edit|modify|commit|push|break|worry|mock|include|make|remove|delete|create|go)
    no (?!(?:idea|problem|worries|luck|clue|change$|difference|errors?|longer|wait|thanks|not|i|i'm|it|it's|its|that|that's|this|the|we|you|there|one|matter|way|let'?s|still|sorry|just|please)\b)(?!.*\b(?:is|are|was|were|found|happens?|appears?|shows?)\b(?! (?:allowed|needed|required)))[\w§]+
    nothing (?:fancy|complicated|complex|else|more|should|may)|under no circumstances|at (?:most|least)
    avoid|refrain|prefer|favou?r|preserve|retain|maintain|stick|adhere|obey|respect|honou?r|conform|comply
    keep (?!(?:going|getting|seeing|having|it up|up the)\b)[\w§@]+|keep|leave|stay|remain|follow(?! up| these steps)
    stop (?!during)\w+ing|quit \w+ing|hands off|hold off|steer clear|skip|ignore|exclude|limit|restrict|reuse|re-use
    ensure|be (?:sure|careful|concise|brief|consistent|strict|mindful|explicit)|take care|remember (?:to|that|we)
    must|use|go with|default to|treat|assume|target|focus only|mirror|match the
    ask (?:me|before|first|for)|check with me|wait (?:for|until) (?:me|my|i)|(?:answer|reply|respond|write|speak)(?: \w+){{0,3}} in (?:english|chinese|british|american|plain)
    (?:whenever|every time|each time|any ?time|before|after|when|if) you (?!(?:look|see|said|can|could|want|need|think|\w+ed)\b)\w+
    (?:all|every|each|any|everything)(?: [^ ]+){{0,6}} (?:should|shall|{_NEED}|go(?:es)? (?:in|through|under|into)|stays?)
    (?:we|you) (?:always|never|only) {_PLAIN}|we (?:use|don'?t (?:use|do|allow|support|commit|mock)|do not use|prefer)
    (?:we|you)(?:'re| are) not (?:to|going to|using|doing|changing|adding)|you (?:can'?t|cannot|may not|can only|may only) (?!{_REPORTS})\w+
    (?:minimal|small|minimum) (?:changes?|diffs?|commits?)|one \w+ (?:per|at a time)
""")
_STATES_A_RULE = _pattern(rf"""
    must(?! (?:have (?:been|\w+ed)|be (?:something|a bug|missing|wrong|why|because)))|mustn'?t|shall|make sure|making sure|be sure to
    should(?:n'?t| not)(?! (?:have \w+(?:ed|en)|be (?:too )?hard|matter|we|it|that|this))|(?:should|{_NEED}|ought to) {_LASTING}
    (?:i|we)(?: really| actually| also| just)? (?:don'?t|do not|never|no longer|won'?t|wouldn'?t)(?: really| actually| ever)? (?:want|need|wanna)
    (?:i|we)(?:'?d| would)?(?: much| really)? (?:rather|prefer)|(?:i|we) (?:only|always) (?:want|need)
    (?:want|need|like)(?: \w+){{0,3}} to (?:keep|stay|remain|avoid|preserve|stick|always|never|only|not|ensure|maintain|follow|continue using)
    want no|no need|not (?:allowed|permitted|acceptable|to be)|(?:is|are) (?:forbidden|prohibited|banned|mandatory|frozen|read.only)
    off.limits|out of scope|non.negotiable|(?:is|be|as)(?: the)?(?: single)? source of truth
    from now on|from here on|going forward|at all times|at all costs|no matter what|as a rule|whatever you do
    without (?:{_CHANGING}|my (?:ok|approval|permission|say))|while (?:keeping|preserving|maintaining)
    before (?:you )?(?:commit|push|merg|delet)\w*|(?:after|before) (?:each|every|any)|unless (?:i|you|asked|told|explicitly|necessary|needed)
    (?:stays?|remains?) (?:as|untouched|intact|put)|as.is|nothing else|no more than|(?:can'?t|cannot) (?:change|break|exceed)
    (?:told|asked) you (?:not|to never|to always)|i said (?:no|not|don'?t|never)|only$|only\.$
""")
_CONTRAST = re.compile(r", not (?!sure|yet|work)|\binstead of\b|\brather than\b|\bonly\b")
_ORDERS = _pattern(r"""
    put|write|run|do|make|call|name|store|import|return|log|throw|raise|commit|push|test|edit|change|fix|work|add|update|touch|modify|show|implement|install|indent|[^ ]+$
""")
_JUST_THAT = _pattern(r"just (?:write|plan|explain|answer|tell|review|analy[sz]e|discuss|research|investigate|report)")
_ASKS = _pattern(r"""
    \W*(?:(?:and|but|so|also|ok|okay|hmm|wait|or|now|question|q)\W+)*(?:why|how|where|which|who|what(?! (?:i|we)\b)|(?:is|are|was|were|does|did|do|should|shall|must|can|could|would|will|is?n'?t|aren'?t|doesn'?t|didn'?t|don'?t|shouldn'?t) (?:i|we|you|it|there|they)|(?:is|are|does|did) (?:this|that|the))
""")
_ASKS_POLITELY = _pattern(rf"""
    .*?\b(?:can|could|would) (?:you|we)(?: please| also| just)* (?:not|never|always|only|avoid|stop \w+ing|keep|stick|make sure|ensure|leave|.*? without {_CHANGING})
""")


def is_rule(sentence: str) -> bool:
    """`sentence` is in lower case, with § for each quotation or piece of code."""
    is_question = sentence.rstrip(")!. ").endswith("?") or bool(_ASKS.match(sentence))
    if is_question and _ASKS_POLITELY.match(sentence):
        return True
    clauses = _CLAUSE_BREAK.split(sentence.rstrip(". "))
    if is_question:
        # "Don't touch the tests, ok?" is a rule with a question after it.
        clauses = [] if _ASKS.match(sentence) else clauses[:-1][:1]
    for clause in clauses:
        opening = _FILLERS.match(clause)
        if _OPENS_A_RULE.match(clause, opening.end() if opening else 0):
            return True
    return not is_question and bool(_STATES_A_RULE.search(sentence))
