"""The wording of a rule in Chinese, simplified or traditional."""

import re

_CLAUSE_BREAK = re.compile("[，,；;：:（）()]")
_ASKS = re.compile(
    "要不要|需不需要|用不用|能不能|可不可以|是不是|有没有|会不会|为什么|为啥|為什麼|[吗嗎呢么][。！ ]*$|[?？][!！ ]*$"
)
_STATES_A_RULE = re.compile(
    "不要(?!紧)|不[许許准準](?![确確])|(?<![怪舍巴恨记])不得(?![不已了])|禁止|严禁|嚴禁|[请請切]勿|杜绝|避免"
    "|(?<![区分特类级识性个告差判鉴辨派區類級識個])[别別](?![的人名处扭急客])"
    "|不需要|不用(?!谢|客气)|无需|無需|不必|没必要|不希望|不想|不应|不應|不允[许許]|不可以|不做|先不|暂时?不"
    "|必[须須需]|[务務]必|[确確]保|保[证證]|一定要|一律|千万|始终要|永远不|切记|记[得住]|牢记|注意(?![到力事])"
    "|保持|保留|维持|沿用|遵[守循照]|严格|尽量|尽可能|优先(?!级)|统一(?:使?用|采用|放|走|为|风格)"
    "|(?:只|仅|僅)(?:需|准|许|允许|使?用|修?改|做|要(?!.*就)|限|针对|关注|考虑|处理|动|写)"
    "|(?:不|勿)(?:修?改[变动]?|影响|破坏|引入|超过|动(?!了))(?![了的])|不变(?!化)|不受|前提下|为准|以内"
    "|(?:以后|今后|之后|后续|每次|所有|全部|每个|一切).{0,25}(?:都要|都用|都使用|都得|都需要|都应|都请|要先)"
    "|(?:都|全部|全程)使?用|[请用]中文|[用以]英文|要求|(?:要|需)(?:按照?|符合|兼容|和.{1,20}一[致样]|与.{1,20}一致)"
    "|使?用.{1,40}(?:而不是|而非|不是)"
)
# These forbid when they govern something the agent does, and otherwise report a fault: 不能改接口, 不能登录.
_LIMITS = re.compile(
    "(?:不能|只能|不可)(?:再|直接|随意|随便|擅自|私自)?"
    "(?:修?改|更改|变|动|删|用(?![了，。]|$)|使用(?![了，。]|$)|引入|添?加|新增|影响|破坏|超过|出现|有|写|提交|依赖|硬|丢|少于|为空|重复|在|通过|是)"
)


def is_rule(sentence: str) -> bool:
    """A question may follow a rule in one sentence, so clauses are read up to the first that asks."""
    for clause in _CLAUSE_BREAK.split(sentence):
        if _ASKS.search(clause):
            continue
        if _STATES_A_RULE.search(clause) or _LIMITS.search(clause):
            return True
    return False
