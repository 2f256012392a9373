"""The English and German words by which a message is understood. Patterns match folded text."""

import re

from planning.checklists.spelling import vocabulary

YES = vocabulary(
    "yes yeah yep yup y sure ok okay correct absolutely definitely ja jawohl jo jep klar genau gern gerne"
)
NO = vocabulary("no nope nah n nein nee nö")
NEGATIONS = vocabulary("not no never isn't wasn't don't nicht kein keine keinen nie")
POLITE = vocabulary(
    "please pls thanks thank you ok okay just now sorry actually oh well then hi hello hey "
    "bitte danke mal jetzt einfach doch gern gerne dann also hallo"
)
FILLER = (
    POLITE
    | YES
    | NO
    | vocabulary(
        """a an the my our your his her their its it it's this that that's these those is are was were be am
    i i'm i've we we're we've me us have has had got here here's there
    of for to in on at with and or so as do did
    done fine good great alright right cheers morning attached sent uploaded provided already ready
    der die das den dem des ein eine einen einem einer mein meine meinen meinem meiner unser unsere ihr ihre
    ist sind war bin ich wir es sie hier da habe hab haben hat von vom für zu zum zur im mit und oder lautet
    gut super prima fertig erledigt schon bereits anbei guten tag vielen dank alles"""
    )
)

#: What may surround a command without changing it.
AROUND_COMMAND = POLITE | vocabulary(
    """i i'd i'll we let's lets let me us want wanna would like need to can could may the this that it one a
    for item question step plan process procedure field here whole guide
    ich wir möchte moechte will würde kann können koennen kannst könnten sie du lass uns das den die dies
    diese diesen dieses einen eine ein schritt frage punkt vorgang feld hier zum zur erstmal"""
)
COMMANDS = {
    "skip": re.compile(r"skip(?: over)?|ue?berspring(?:en?)?|auslassen|weglassen|leave (?:out|blank|empty)"),
    "back": re.compile(
        r"(?:(?:go|take|move) )?back(?: (?:previous|last))?|(?:go |return )?previous"
        r"|(?:geh(?:en?)? )?(?:zurue?ck(?: ?gehen)?|(?:zurue?ck )?vor(?:her)?ige[nr]?)"
    ),
    "leave": re.compile(
        r"leave|cancel|quit|exit|stop|abort|end|abbrechen|abbruch|beenden?|verlassen?|stopp(?:en)?"
        r"|aufhoe?ren|aussteigen|bri?e?ch(?:en)? ab"
    ),
}
#: Made of a command's words, yet they mean something else.
NOT_COMMANDS = re.compile(
    r"\bleave (?:it|that|this|me)\b(?! (?:out|blank|empty|plan|process|procedure|guide))"
    r"|\b(?:the|this|that|a|it) (?:back|end|exit|stop)\b"
    r"|(?<!back to )(?<!go to )(?<!return to )\bthe previous"
    r"|\b(?:cancel|stop|end|leave|quit) (?:this|that|the) (?:item|question|field|step)\b"
    r"|\bskip (?:this |the )(?:whole )?(?:plan|process)\b"
)
WISHES = re.compile(
    r"\b(?:skip\w*|(?:go|going|step|get) back|previous (?:step|question)|start (?:over|again)|undo|give up"
    r"|never ?mind|forget (?:it|this|about it)|move on|had enough|get me out|rather not|leave (?:it|this) out"
    r"|(?:cancel|quit|stop|exit|abort|leave|end) (?:this|it|that|here|now|the plan|the process|everything)"
    r"|(?:to|i|we) (?:cancel|quit|stop|exit|abort|leave)(?= ?[.,!?]|$)"
    r"|(?:don't|do not) want to (?:continue|go on|do this|answer)"
    r"|ue?berspring\w*|auslassen|zurue?ck ?gehen|schritt zurue?ck|vor(?:her)?ige[nr]? (?:schritt|frage)"
    r"|abbrechen|aufhoe?ren|beenden|keine lust|vergiss es|von vorne?|nicht (?:mehr )?weitermachen)\b"
)
AGREEMENT = YES | vocabulary(
    "change update replace overwrite ahead right ändern ändere aendern stimmt richtig"
)
REFUSAL = NO | vocabulary("keep leave behalten behalte beibehalten lassen lass")
AROUND_ANSWER = POLITE | vocabulary(
    "it that that's this the is as was one value go do to i want es das ist den wert so wie sie ich möchte"
)

LEAD_IN = re.compile(
    r"(?:(?:and|but|so|also|or|ok|okay|well|oh|hi|hello|hey|sorry|please|btw|then|just|actually"
    r"|und|aber|oder|hallo|bitte|dann)\b\W{0,3}){0,4}"
)
_SUBJECT = r"(?:i|we|you|it|this|that|these|those|there|they|he|she|my|our|your|the|a|an|any\w{0,5})"
_VERB = r"(?:is|are|was|were|do|does|did|can|could|should|shall|would|will|must|may|have|has)(?:n?'t)?"
_GERMAN_VERB = (
    r"(?:ist|sind|kann(?:st)?|koe?nn(?:en|te|ten)|muss|mue?ssen|soll(?:en|te)?|darf|brauchen?|gibt|geht"
    r"|hast|haben|habt|hat|wird|werden|kostet|dauert|reicht|gilt|bekommen?|benotigen?)"
)
QUESTION = re.compile(
    rf"(?:what|where|when|who|why|how|which|whose)(?:'s| {_VERB}| (?:about|if|else|happens|now|next|to))\b"
    r"|how (?:much|many|long|often|soon|come)\b|whats\b|(?:why|what|how|warum|wieso)$"
    rf"|(?:what|which) (?!{_SUBJECT}\b)\w+ (?:of \w+ )?{_VERB}\b"
    rf"|(?!(?:have|has|was) (?:a|an|the|my|it|this)\b|do (?:it|that|this)\b){_VERB} {_SUBJECT}\b|am i\b"
    r"|(?:is|does) \w+ (?:ok|okay|enough|possible|required|needed|allowed|included|work|count)\b"
    r"|(?:wie(?! gesagt| besprochen)|wo|wann|warum|wieso|weshalb|welche[mnrs]?"
    r"|wer|wohin|woher|wofur|wieviele?)\b"
    rf"|was (?:{_GERMAN_VERB}|passiert|bedeutet|hei(?:ß|ss)t|fur|kommt|kosten|mache|wenn)\b"
    rf"|{_GERMAN_VERB} (?:ich|wir|man|du|sie|ihr|es|das|der|die|mein\w{{0,2}}|auch)\b"
    r"|(?:tell me|explain|i wonder|i was wondering|i'm wondering|i(?:'d| would) like to know|i want to know"
    r"|ich frage mich|ich (?:mochte|wusste|wurde) (?:gerne? wissen|gerne?$|wissen)|erklare?n?|sag mir)\b"
)
#: A question in form only: "Could you make it Friday?" gives a day.
REQUEST = re.compile(
    r"(?:can|could|would|will) (?:you|we) (?:please )?"
    r"(?:make|put|set|book|schedule|reserve|change|try|go with|search|look|find(?! out))\b|how about\b"
)
#: Opens a question only in a sentence that ends with a question mark.
QUESTION_WORD = re.compile(rf"(?:what|where|when|who|why|how|which|was|anything|{_VERB}|{_GERMAN_VERB})\b")
TOPIC = re.compile(r"(?:for|with|about|regarding|as for|in|on|fur|bei|mit|zum?|wegen)\b")
SUPPOSITION = re.compile(
    r"\b(?:suppose|supposing|assuming|imagine|hypothetically|let's say|hypothetisch)\b|^(?:mal )?angenommen\b"
)
CONDITION = re.compile(r"\b(?:if|unless|in case|wenn|sofern)\b|^falls\b")
UNREAL = re.compile(r"'d\b|'ll\b|\b(?:would|could|might|will|were|only|wurden?|waren?|hatten?|nehme|nur)\b")
COURTESY = re.compile(
    r"\bif (?:that|this|it)(?:'s| is)? (?:helps|matters|ok|okay|fine|alright|possible)\b"
    r"|\bif (?:possible|needed|you (?:need|like|want|can)|i (?:remember|recall))\b"
    r"|\bin case (?:you|it|that)\b"
    r"|\b(?:wenn|falls) (?:(?:das|es) )?(?:moglich|hilft|geht|passt|notig|ich mich)\b"
)
_SUPPLY = (
    r"(?:send|upload|attach|forward|submit|e-?mail|tell|let you|check|look|find|scan|ask|confirm|dig|bring"
    # "We will provide consulting" describes a business; "I will provide the licence" is a promise.
    r"|(?:provide|supply|give|get|share|hand) (?:you|it|that|this|them|those|the|my|our|back|an?|one)"
    r"|have (?:it|that|them|to)|do (?:it|that|this))"
)
_LATER = r"(?:later|tomorrow|tonight|soon|shortly|next week|afterwards|in a (?:bit|moment|minute))"
_GERMAN_SUPPLY = r"(?:schick|send|reich|liefer|lad|bring|geb|sag|such|schau|frag|meld|besorg|scann|mail)"
_GERMAN_LATER = r"(?:spae?ter|morgen|gleich|bald|noch|nachher|demnachst|nachste woche|heute abend)"
PROMISE = re.compile(
    r"(?:'ll|\b(?:i|we) (?:will|shall|can|could|need to|have to|plan to|promise to)|^will|\bgoing to|\bgonna"
    rf"|\blet me) (?:\w+ ){{0,2}}?{_SUPPLY}\b(?! (?:in|out|married)\b)"
    rf"|\b(?:send|sending|upload|uploading|provide|attach|(?:will|'ll) have (?:the|my))\b"
    rf".{{0,80}}\b{_LATER}\b"
    r"|\b(?:will|to) (?:follow|be (?:sent|uploaded|provided|submitted))\b|\bon its way\b"
    rf"|\b{_GERMAN_SUPPLY}en?\b.{{0,80}}\b(?:{_GERMAN_LATER}\b|(?:nach|hoch|zu)\W{{0,3}}$)"
    rf"|\b{_GERMAN_LATER} {_GERMAN_SUPPLY}en? (?:ich|wir)\b|\b(?:ich|wir) (?:schick|send|mail)en?\b"
    r"|\b(?:werden?|kann|muss)\b.{0,80}\b(?:schicken|senden|hochladen|nachschauen|nachsehen|suchen|besorgen)\b"
    r"|\b(?:nach(?:reichen|gereicht|liefern)|folgt(?<!wie folgt))\b"
)
LACK = re.compile(
    r"\b(?:(?:don'?t|do not) (?:\w+ )?(?:have|know|remember|recall)|no (?:idea|clue)|dunno"
    r"|(?:haven'?t|have not) (?:\w+ )?(?:got|decided|chosen|received|found)|not (?:sure|yet|decided)"
    r"|(?:can'?t|cannot|couldn't) (?:find|remember|recall|say|tell)|(?:i|i've|i have) (?:lost|forgot(?:ten)?)"
    r"|keine ahnung|noch kein\w{0,2}|noch nicht(?! \w+t\b)|noch nicht (?:bekannt|fest)"
    r"|nicht (?:sicher|zur hand|dabei)|vergessen"
    r"|(?:wei(?:ß|ss)|wissen|kenne|finde|habe?|haben) (?:\w+ ){0,3}nicht(?! (?:\w+ )?ge\w+))\b"
)
NEGATION_BEFORE = re.compile(
    r"(?:\b(?:not|never|neither|nor|no longer|without|except|instead of|rather than|anything but|other than"
    r"|nicht|nie|kein\w{0,2}|weder|ohne|au(?:ß|ss)er|statt|anstatt|dont|isnt)|n't|\bno(?= \Z)) "
    r"(?:(?:the|a|an|in|on|at|from|to|for|my|be|really|actually|want|like|need|take|live|called|named|think"
    r"|it's|der|die|das|den|dem|am|im|aus|nach|mehr|mein\w{0,2}) ){0,4}[\"'“„€$£]?\Z"
)
NEGATION_AFTER = re.compile(
    r" (?:(?:is|was) (?:wrong|incorrect)|(?:is not|isn't) (?:right|correct|it|my)|ist falsch"
    r"|(?:(?:will|mochte|nehme) ich |stimmt |ist es |bitte |lieber )?nicht(?= ?[.,!]|$))"
)
