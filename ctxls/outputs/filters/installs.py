"""Ranks the output of package installs: pip, uv, npm, pnpm, Yarn, apt, Go modules, Maven and Docker's layers."""

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

_KEYWORDS = (
    *("Collecting ", "Requirement already", " packages", " package in", "npm ", "go: downloading", "Unpacking "),
    *("Pulling ", "Downloading from", "Progress: resolved", "[1/4] "),
)
_SUMMARY = lazy(
    r"Successfully (?:installed|built) |(?:added|removed|changed) \d++ packages?\b|up to date\b|found \d++ vulnerabilit"
    r"|\d++ (?:\w++ severity )?vulnerabilit|(?:Installed|Audited) \d++ packages? in |\d++ upgraded, |Packages: [+-]\d"
)
_NOISE = lazy(
    r" *+(?:Collecting [\w.\[\],-]++(?:[<>=!~]| \(from|$)|Looking in (?:indexes|links):|Installing collected packages:"
    r"|(?:Downloading|Using cached|Processing) \S+\.(?:whl|gz|zip|metadata)\b|Created wheel for |Stored in directory:"
    r"|(?:Installing|Getting|Preparing|Building|Checking) .*(?:\.\.\. done|: started|status 'done')$|\[notice\] "
    r"|Attempting uninstall:|Found existing installation:|Uninstalling \S++$|Successfully uninstalled )"
    r"| ++━++ [\d.]++/[\d.]++ [kMG]?B "
    r"|npm (?:notice(?:$| New | To update| Changelog)|http fetch GET [23]|timing)"
    r"|\d++ packages? (?:are|is) looking for|  run `npm fund`"
    r"|Progress: resolved |\[\d/\d\] \w++ .*packages\.\.\.$|go: downloading |(?:Get|Hit):\d++ "
    r"|(?:Selecting previously|Preparing to unpack|Processing triggers|\(Reading database) "
    r"|(?:Unpacking|Setting up) \S++ \(|(?:\[INFO\] )?Download(?:ing|ed) from \S++ "
    r"|[0-9a-f]{12}: (?:Pull|Wait|Download|Verifying|Extracting|Already)"
)
_SATISFIED = lazy(r"Requirement already satisfied: ")
_DEPRECATED = lazy(r"npm (?:warn|WARN) deprecated ")


def mark(output: RankedOutput) -> None:
    if not output.contains_any(*_KEYWORDS):
        return
    known = output.mark_all(_SUMMARY, Rank.SUMMARY) + output.mark_all(_NOISE, Rank.NOISE)
    satisfied = output.mark_all(_SATISFIED, Rank.NOISE)
    output.mark([at for at in satisfied if "(from " not in output.lines[at]], Rank.CONTEXT)  # named by the user
    deprecated = [at for at, _ in output.unclaimed_matches(_DEPRECATED)]
    output.mark(deprecated, Rank.WARNING)
    output.warnings += deprecated
    if known or satisfied or deprecated:
        output.add_kind("install")
