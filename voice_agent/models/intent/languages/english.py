from voice_agent.models.intent.languages.patterns import Patterns

# Where a clause ends. Without punctuation, that shows only in the word that follows.
_END = (
    r"(?=$| (?:please|thanks?|i|we|you|it|this|that|and|but|because|so|now|right now|any ?more|any longer|at all"
    r"|ok|okay|though|then|either|just|immediately|after all|anywhere|afterwards?|if|when|can|could|will|would"
    r"|do|is|let|actually|anyway|also|no|yes|sorry|from now|altogether|completely|entirely)\b)"
)
# After a verb without an object, these words would be its object.
_NO_OBJECT = rf"(?! (?:it|this|that|you)\b){_END}"
_SOFT = r"(?:(?:please|just|really|ever|actually|even|kindly|simply|now|all|also|like|be) )*"
_SAID = (
    r"(?:what(?:ever)?|everything|anything|all|the things|the stuff)(?: that)? (?:i|we)(?: have| am| are| was)?"
    r"(?: just| been)? (?:say|said|saying|told you|tell you|telling you|discuss\w*|talk\w* about)"
    r"(?: to you| so far| today| here| earlier)?"
)
_CALL = r"(?:this|our|the|my) (?:(?:whole|entire|phone) )*(?:call|conversation|chat|discussion)"
_TRANSCRIPT = (
    r"(?:(?:the|this|that|my|our|your|any|a) )?(?:(?:whole|entire|call|written) )*(?:recording"
    r"|transcript\w*)s?"
)
_RECORD = r"(?:(?:the|this|that|your|any|a) )?(?:written )?(?:records?|notes?|logs?|cop(?:y|ies)|trace|audio)"
_MINE = r"my (?:(?:personal|own) )?(?:data|words|voice)"
# Can only be what this call leaves behind.
_SPEECH = (
    rf"(?:(?:all|any|all of|any of) )?(?:(?:{_TRANSCRIPT}|{_RECORD}) (?:of|from) (?:{_CALL}|{_SAID}|this|me)"
    rf"|{_CALL}|{_TRANSCRIPT}|{_SAID}|{_MINE}|(?:the|this|your) written record"
    rf"|(?:anything|everything|the history|the contents?) (?:from|of) {_CALL})"
)
_ALL_THIS = r"(?:(?:any|all) of (?:this|that|it)|all this|anything|everything|this)"
_VAGUE = rf"(?:{_ALL_THIS}|that|it|it all|all that|{_RECORD}|my (?:personal )?(?:details|information|info|records?))"
_FILES = r"(?:your|the) (?:records?|system|systems|files?|database|logs?|servers?|memory|computer|notes)"

_TAPE = r"(?:record(?:ing)?|tap(?:e|ing)|transcrib(?:e|ing))"
_STORE = (
    rf"(?:{_TAPE}|stor(?:e|ing)|sav(?:e|ing)|keep(?:ing)?|log(?:ging)?|retain(?:ing)?|archiv(?:e|ing)"
    r"|captur(?:e|ing)|hold(?:ing)? on ?to|mak(?:e|ing)(?= (?:a|any) (?:record|transcript|copy))"
    r"|collect(?:ing)?)"
)
_TAPED = r"(?:recorded|taped|transcribed)"
_STORED = (
    rf"(?:{_TAPED}|stored|saved|kept|logged|retained|archived|written down|taken down|on record"
    r"|on the record|on file|on tape)"
)
_ERASE = r"(?:delete|erase|wipe|destroy|purge|scrub|expunge)"
_DISCARD = (
    rf"(?:{_ERASE}|remove|discard|scrap|bin|trash|ditch|shred|dump|clear|get rid of|throw (?:away|out))"
)
_ERASED = r"(?:deleted|erased|wiped|destroyed|purged|scrubbed)"
_NOT_THEIRS = "".join(
    rf"(?<!\b{who} )" for who in ("i", "we", "they", "he", "she", "why", "i just", "i really", "i usually")
)
# Tells the listener not to. "I did not save it" and "I cannot keep it" tell of the speaker.
_DO_NOT = (
    rf"(?:{_NOT_THEIRS}(?:do not(?: you)?|never|stop|quit|cease|no more)|please not|you (?:please )?not(?: to)?"
    r"|you (?:can|may|must|should|shall) (?:not|no longer)|you are not (?:allowed |permitted |authori[sz]ed )?to"
    r"|(?:not|no longer) (?:want|like|wish|need|allow|permit|authori[sz]e)(?: for)? (?:you|anyone|anybody)(?: to)?"
    r"|(?:rather|prefer|appreciate)(?: it)?(?: if| that)? you (?:did|do|would|were) not|would you mind not"
    r"|(?:permission|right|consent) (?:for you )?to(?<=no right to)|refrain from|no need to"
    r"|(?:can|could) we (?:please )?not|let us not)"
)
_DISLIKE = (
    r"(?:(?:not|no longer|never) (?:really )?(?:want|like|wish|consent|agree|agreed|comfortable|happy|ok|okay|fine"
    r"|keen|authori[sz]e|allow|permit)|uncomfortable|unhappy|object|refuse"
    r"|(?:rather|prefer) not(?: have)?)(?: (?:to|with|about|on|for))?"
)
# For the many wordings that no pattern foresees: two ideas within a few words of each other.
_NEAR = r"(?: \w+){0,7} "
_THIS_CALL = (
    rf"(?:(?:this|our) (?:whole |phone )?(?:call|conversation|chat)|{_SAID}"
    rf"|(?:the|this) (?:recording|transcript){_END})"
)
_REMOVAL = r"(?:(?:delet|eras|wip|destroy|purg|remov|discard|scrapp?)(?:e|ing)?|get(?:ting)? rid|no (?:trace|copy))\b"
_STORAGE = rf"(?:{_STORED}|record|recording|storing|saving|(?:keep|tak)\w* (?:any )?(?:notes|a copy|a log))\b"
_CONSENT = r"(?:(?:my|the|that|our) )?(?:(?:earlier|previous) )?(?:consent|permission)"
_TO_STORAGE = (
    rf"(?:{_END}| (?:to|for|of|from) (?:this{_END}|(?:you to |be |being |the |this )?(?:{_TAPE}|{_TAPED}"
    rf"|storage|{_SPEECH})))"
)

ENGLISH = Patterns(
    withdrawal=(
        rf"{_DO_NOT} {_SOFT}{_STORE} (?:{_SPEECH}|{_ALL_THIS}(?<!everything)(?<!anything)(?<!of that)(?<!of it)){_END}",
        rf"{_DO_NOT} {_SOFT}{_TAPE}(?: (?:me|us|{_ALL_THIS}){_END}|{_NO_OBJECT})",
        rf"(?:^|please )(?:do not|stop) (?:{_TAPE}|stor(?:e|ing)) (?:it|that|anything){_END}",
        rf"{_DO_NOT} {_SOFT}(?:keep|keeping|making|make) (?:a |any )?(?:written )?records?{_END}",
        rf"{_DO_NOT} {_SOFT}(?:writ(?:e|ing)|tak(?:e|ing)|not(?:e|ing)) (?:(?:{_ALL_THIS}|{_SAID}) down|down {_SAID})",
        r"(?:stop|end|cancel|disable|kill|(?:turn|switch|shut) off) (?:the|this|that|your)"
        rf" (?:call )?(?:recording|transcript\w*){_END}",
        rf"(?:turn|switch|shut) (?:off (?:recording|transcription)|{_TRANSCRIPT} off){_END}",
        rf"{_NOT_THEIRS}{_DISCARD} {_SPEECH}{_END}",
        rf"forget (?:{_CALL}|everything (?:i|we) (?:have )?(?:said|told you)){_END}",
        rf"{_DISLIKE} (?:(?:be|being|get|getting) {_TAPED}|(?:the |this |any )?(?:recording|transcript\w*)){_END}",
        rf"{_DISLIKE} (?:having )?(?:{_SPEECH}|{_ALL_THIS}) (?:to be |being |getting )?{_STORED}{_END}",
        rf"{_DISLIKE} (?:having )?(?:it|that) (?:to be |being )?{_TAPED}{_END}",
        rf"{_DISLIKE} (?:you|your) {_STORE} (?:{_SPEECH}|this|me){_END}",
        rf"(?:not|no longer) want (?:{_TRANSCRIPT}|{_RECORD}) of (?:{_CALL}|this|{_SAID})",
        rf"(?:rather|prefer)(?: that| if)? (?:this|{_SPEECH}) (?:was |were |is )?not (?:to )?(?:be )?{_STORED}",
        rf"(?:this|{_SPEECH}) (?:(?:should|must|may) not|is not to) be {_STORED}{_END}",
        rf"(?:want|like|need|have|get) (?:{_SPEECH}|{_ALL_THIS}) (?:to be )?{_ERASED}{_END}",
        rf"(?:want|like|need) {_SPEECH} (?:to be )?(?:removed|gone|discarded|scrapped|stopped|turned off){_END}",
        rf"(?:take|strike|remove|{_ERASE}|keep|leave) (?:{_SPEECH}|{_ALL_THIS}|that|it|all that)"
        r" (?:off|from|out of|off of) (?:your (?:records?|logs?)|the (?:record|transcript|recording))\b",
        rf"(?:withdraw|revok|retract|rescind|tak(?:e|ing) back|cancel)\w* {_CONSENT}{_TO_STORAGE}",
        rf"take {_CONSENT} back|consent (?:is )?(?:withdrawn|revoked)",
        rf"i (?:do not|did not|no longer|never) (?:consent(?:ed)?|(?:give|gave) (?:you )?{_CONSENT}){_TO_STORAGE}",
        rf"you (?:do not|no longer) have {_CONSENT}{_TO_STORAGE}",
        rf"(?:i (?:am |want to |would like to |wish to )?opt(?:ing)?|opt me) out{_TO_STORAGE}",
        rf"i object{_TO_STORAGE}",
        rf"(?:this is|keep this|go|be) off the record|^(?:please )?no (?:more )?(?:recordings?|transcripts?){_END}",
    ),
    possible_withdrawal=(
        rf"{_NOT_THEIRS}{_REMOVAL}{_NEAR}{_THIS_CALL}|{_THIS_CALL}{_NEAR}{_REMOVAL}",
        rf"(?:not|no|never|nothing|none|stop){_NEAR}(?:{_THIS_CALL}{_NEAR}{_STORAGE}|{_STORAGE}{_NEAR}{_THIS_CALL})",
        rf"{_THIS_CALL}{_NEAR}(?:not|never)(?: \w+){{0,3}} {_STORAGE}",
        r"(?:recording|transcri\w+|storing) (?:to|should|can|could|needs to) (?:stop|end|be stopped|be off)",
        rf"{_DISLIKE} (?:you|your|anyone) (?:to )?(?:(?:keep|tak|mak)\w*"
        rf" (?:any |a )?(?:notes?|records?|files?)|{_TAPE}|storing)\b",
        r"(?:not|never|no longer|against|hate|dislike|out of|cut|halt|enough)(?: \w+){0,2}"
        r" (?:be(?:ing)? (?:recorded|taped|transcribed)"
        rf"|(?:the|this) (?:recording|transcription){_END})",
        r"(?:recording|recorder|transcri\w+) (?:is not (?:ok|okay|fine|allowed|acceptable)|off|has to stop"
        r"|must stop|bothers me)",
        rf"i (?:want to |would like to )?withdraw{_NO_OBJECT}|forget {_CALL} (?:ever )?(?:happened|took place)",
        rf"{_DO_NOT} {_SOFT}{_STORE}(?: {_VAGUE}{_END}|{_NO_OBJECT})",
        rf"{_DO_NOT} {_SOFT}(?:{_TAPE}|{_STORE} (?:{_SPEECH}|{_RECORD}"
        rf"|{_VAGUE} (?:on file|on record|about me|(?:in|on) {_FILES})))\b",
        rf"{_DO_NOT} {_SOFT}(?:(?:writ|tak|not|put|jot)\w*"
        rf" (?:{_VAGUE} )?(?:down|notes|in writing|on (?:the )?record|(?:in|on) {_FILES})|listening in"
        rf"|remember {_ALL_THIS}{_END})",
        rf"{_NOT_THEIRS}(?:{_ERASE} {_VAGUE}|(?:{_DISCARD}|forget(?: about)?)"
        rf" (?:everything|all of this|all this|{_RECORD}|{_SAID}"
        rf"|my (?:personal )?(?:details|information|info|records?))){_END}",
        rf"{_NOT_THEIRS}(?:{_DISCARD}|stop|pause|(?:turn|switch) off|lose|drop|throw)"
        rf" (?:{_TRANSCRIPT}|{_MINE}|the recorder|the tape)\b",
        rf"{_ERASE} (?:{_CALL}|{_SAID}|(?:what|whatever|everything|anything|all) (?:that )?you)\b",
        rf"(?:{_DISCARD}|take|strike|scratch) (?:me|{_VAGUE}|{_SPEECH}|my \w+) (?:off|from|out of) {_FILES}\b",
        rf"(?:{_DISLIKE}|rather|prefer\w*(?= (?:\w+ ){{0,4}}not))(?: \w+){{0,5}}"
        rf" (?:{_TAPED}|recordings?|transcri\w+|on record|on tape|on file|written down|a record)\b",
        rf"{_DISLIKE} (?:{_VAGUE}|{_SPEECH}) (?:to be |being )?{_STORED}{_END}",
        rf"(?:{_VAGUE}|{_SPEECH}) (?:(?:to|should|must|can|could|needs to|has to) be|be) {_ERASED}"
        rf"|(?:want|like|need) {_VAGUE} {_ERASED}",
        rf"(?:nothing|none of this)(?: \w+){{0,4}} (?:be|is|gets) {_STORED}{_END}|(?:want|like) nothing {_STORED}",
        rf"(?:this|{_SPEECH}) (?:is|does|will|had better) not"
        rf" (?:be |being |get |getting |going to be )?{_STORED}{_END}",
        rf"without (?:(?:the|a|you|being|it being|this being|any) )?(?:recording|transcri\w+|{_TAPED})",
        r"changed? (?:my|of) (?:mind|heart) (?:about|on)(?: \w+){0,3} (?:record|stor(?:ing|age|ed)|transcri|consent)",
        r"(?:withdraw|revok|retract|rescind|tak(?:e|ing) back)\w*"
        rf" (?:\w+ ){{0,2}}(?:consent|permission|yes|agreement{_END})",
        r"(?:not|never|no longer)(?: \w+){0,4} (?:consent|permission|say you could"
        r"|said you could)(?: \w+){0,3} (?:record|stor|tap|transcri|keep|sav)",
        rf"opt(?:ing)? out{_END}|off the record|(?:keep (?:this|it|that)|this (?:stays|is|should stay))"
        r" (?:just |strictly )?between (?:us|you and me|ourselves)",
        rf"keep (?:this|{_CALL}) (?:private|confidential)|right to (?:be forgotten|erasure)"
        rf"|forget (?:that )?(?:i|we) (?:ever )?(?:called|spoke|talked){_END}",
        r"(?<!have )(?<!has )(?<!had )(?<!is )(?<!was )(?<!are )(?<!got )no"
        rf" (?:more )?(?:recordings?|transcripts?|records?(?: of (?:this|{_CALL}))?)(?:$| please| thank"
        r"| kept)",
        r"(?:why are you|who said you could|are you still) (?:record|tap|transcrib)\w*",
    ),
    no_withdrawal=(
        rf"(?:do not|never|no need to|not want you to|not to) {_SOFT}(?:{_DISCARD}|forget|stop|(?:turn|switch) off)\b",
        r"(?:i|we) (?:can|could) not (?:stop|keep (?:track|up))\b|(?:did|why did|have) you (?:stop|delete|erase)\w*",
        r"(?:not mind|no problem with|no objection to|nothing against)\b",
        rf"(?:how (?:do|can|to)|did|should|shall|can|could) (?:i|we) {_DISCARD}\b",
        rf"(?:i|we) (?:will|had to|tried to|accidentally|forgot to|can not|could not|did not|might) {_DISCARD}\b",
        r"(?:it|he|she|they|phone|camera|app|device|machine|box) (?:will|would|did|does|just|may|might)"
        r" (?:not )?stop\b",
    ),
    hedge=(
        r"(?:\b(?:if|whether|when|how|suppose)(?: (?:i|we|you))?(?: (?:want|wanted|decide|were|to|say|ask"
        r"|do|can|later))*"
        r"|\b(?:he|she|they|who) (?:said|says|told me|asked me)(?: \w+)?"
        r"|\b(?:not|never)(?: (?:want|going|need|asking you))?(?: to)?"
        r"|\b(?:did|do|will|can|may) (?:i|we)|\b(?:did|do|when will) you) $"
    ),
    mailbox_full=(
        r"(?<!my )(?:mail ?box|voice ?mail|inbox)\b[\w ]{0,30}\b(?:full|not (?:yet )?(?:been )?set up)"
        r"|(?:can not|unable to) (?:accept|receive) (?:any |new |more )*messages|memory (?:is )?full"
    ),
    screener=(
        r"screening (?:service|calls|their calls|assistant)|call screening"
        r"|(?:say|state|record) your name\b[\w ]{0,30}\b(?:why|reason|purpose|connect)|see if this person"
    ),
    menu=r"(?:press|dial|key in|enter) (?:\d\b|zero|one|two|three|four|five|six|seven|eight|star|hash|pound|your|the)",
    hold=(
        r"please hold|hold (?:on|the line|please)|on hold|stay on the line|your call is (?:very )?important"
        r"|in (?:the |a )?queue|(?:agents|lines|representatives|operators|advisors)"
        r" are\b[\w ]{0,12}\b(?:busy|assisting)"
        r"|(?:one|just a) moment please|next available (?:agent|representative|operator|advisor)"
    ),
    recording=(
        r"(?:after|at|for|following|hear) the (?:sound of the )?(?:tone|beep|signal)|record (?:your|a) message"
        r"|(?:reached|this is|welcome to|forwarded to|transferred to) (?:\w+ ){0,4}(?:voice ?mail|mail ?box"
        r"|answering (?:machine|service)|voice messag\w+|answerphone)"
        r"|(?:person|number|subscriber|party|customer) (?:that )?you\b[\w ]{0,30}\b(?:not available|unavailable"
        r"|not in service|switched off|disconnected|not recogni[sz]ed|not reachable)|you know what to do"
    ),
    listening=(
        r"(?:do|did|would|will) you (?:want|like|care|wish|rather|prefer)\b(?<!if you would like)|want to leave"
        r"(?<!you want to leave)|(?:can|may|could|shall|should) i (?:take|help|ask|get|have|give|tell|pass|put|do)"
        r"|(?:how|what) (?:can|may) (?:i|we)|i (?:can|will|could) (?:take a message|pass|put you|tell h|let h)"
        r"|who is (?:this|calling|speaking|that)|speaking$"
        r"|(?:got|heard|saw|get|listened to|checked|checking) (?:your|my) "
        r"(?:voice ?mail|message)(?<!get your message)|you (?:just )?(?:left|called|rang)|(?:did|can|could) you leave"
        r"|i (?:just )?left|(?:was|were) (?:just )?(?:about|going) to|want me to"
    ),
    absence=(
        r"leave (?:(?:me|us) )?(?:a|your) (?:\w+ ){0,2}(?:message|name|number|details|voice ?mail)|voice ?mail of"
        r"|(?:can not|unable to|not able to|not available to|not here to|available to) (?:take|answer|come to|get to"
        r"|pick up) (?:your call|the phone|my phone|the call)|^(?:\w+ ){0,3}voice ?mail$"
        r"|(?:we are|were|i am) (?:(?:currently|all|either|sorry we are) )?(?:not (?:at )?home|not (?:in|here|available"
        r"|around)(?=$| right| at the| just| now| but| so| please| today)|unavailable"
        r"|away from (?:my|the|our)|out of the office"
        r"|(?:out|away|closed) (?:right now|at the moment|for the))"
        r"|(?:no one|nobody) is (?:home|here|in|available)|(?:office|store|shop|practice) is (?:now |currently )?closed"
        r"|(?:are|were) (?:now|currently) closed|sorry (?:i|we) (?:have )?missed your call$"
        r"|missed your call (?:please|leave|but|i will|we will)"
        r"|(?:get back to you|call you back|return your call) as soon as"
        r"|(?:call|try) (?:back|again|your call again) (?:later|during)"
        r"|outside (?:of )?(?:our )?(?:normal |regular )?(?:business|office|opening) hours"
        r"|reached\b[\w ]{0,50}\b(?:not available|unavailable|not here|not home)|\d is (?:not available|unavailable)"
    ),
)
