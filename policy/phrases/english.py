from policy.phrases.phrasebook import Phrasebook

_STORE = r"(?:record|stor|sav|keep|kept|transcri|tap(?:e|ing)|log|retain)\w*"
_THIS = (
    r"(?:this|that|it|me|us|anything|everything|any of (?:this|that|it)|all of (?:this|that|it)"
    r"|what(?:ever)? (?:i|ive|we|im) [\w ]{0,12}(?:say|said|told|tell|discuss)\w*"
    r"|(?:(?:a|any|the|this|that|my|our|your) )?(?:(?:phone|whole) )?"
    r"(?:call|conversation|recording|record|transcript|transcription|data|words|voice|copy|information|details)s?)"
)
_NOT = (
    r"(?:dont|do not|never|not to|shouldnt|should not|cant|cannot|can not|may not|mustnt|must not|(?:you"
    r"|youd|please) not|didnt)"
)

ENGLISH = Phrasebook(
    name="English",
    local_voice="en_US-ljspeech-medium",
    answering="Hello, thanks for calling. I'm {agent}an AI assistant.",
    answering_for="Hello, thanks for calling. I'm {agent}the AI assistant for {owner}.",
    calling="Hello, this is {agent}an AI assistant.",
    calling_for="Hello, this is {agent}an AI assistant calling for {owner}.",
    how_can_i_help="How can I help?",
    have_a_moment="Do you have a moment?",
    consent_question=(
        "May I keep a written record of this call? Say yes or press 1. You can withdraw with the star key."
    ),
    consent_again="May I keep a written record of this call? Please say yes or no.",
    consent_notice="A written record of this call is kept. To object, say so or press the star key, at any time.",
    storing="Thank you.",
    not_storing="I will keep no record of what is said.",
    erased="Understood. No record of what is said on this call is kept.",
    pin_accepted="Thank you, your PIN is accepted.",
    pin_wrong="That PIN is not right.",
    pin_locked="I cannot check a PIN now.",
    keys_withheld="I cannot take those digits. A PIN works only from your own number. Anything else, please say.",
    message_read_back="Your message is: {message} Shall I store that and pass it on?",
    yes_or_no="Please say yes or no.",
    message_taken="Thank you, I will pass it on.",
    message_not_taken="I have not stored that message. Would you like to say it again?",
    transferring="One moment, I am putting you through.",
    transfer_failed="I could not reach them. Would you like to leave a message?",
    still_there="Are you still there?",
    goodbye="I have to end the call now. Goodbye.",
    voicemail_message="Please call back on {number}. Thank you.",
    passing_on="I was asked to tell you this: {wording}",
    did_you_get_that="Did you get that?",
    filler="One moment, I am working on that.",
    one_moment="One moment, please.",
    no_reply="Sorry, I could not answer that. Could you say it again?",
    no_answer_from_tool="I got no answer from {tool}, so I cannot tell whether it went through.",
    yes=(
        "yes|yeah|yep|yup|y|sure|sure thing|ok|okay|alright|all right|of course|certainly|absolutely|definitely"
        "|affirmative|go ahead|go for it|do it|do that|do so|please do|proceed|(?:i )?approved?|(?:i )?confirm(?:ed)?"
        "|(?:(?:thats|that is|its|it is) )?(?:fine|okay|ok|alright|all right|correct)(?: (?:with|by) me)?"
        "|(?:thats|that is) right|sounds good|no problem|by all means|i agree|agreed"
    ),
    polite="please|thanks|thank you|oh|um|uh|well|then|now|just|and|you can|you may",
    no="no|n|nope|nah|dont|do not|stop|cancel|never|not|decline|deny|forget it|leave it|(?:id|i would) rather not",
    may_store=(
        r"i consent|i dont mind|i do not mind|you (?:can|may)|feel free|you have my (?:consent|permission)"
        r"|(?:record|keep|store|save) (?:it|this|that|the call|a record)"
    ),
    withdrawal="|".join(
        (
            rf"{_NOT} (?:(?:be|ever|you|please|actually|really) )*{_STORE}(?: {_THIS}\b|(?: please)?$)",
            r"(?:dont|do not|didnt) (?:want|like|wish|need)\b[\w ]{0,40}\b(?:recorded|stored|saved|kept|taped"
            r"|transcri\w+|logged|recording|record|storing|saving)\b",
            rf"(?:dont|do not) want you (?:to )?{_STORE} {_THIS}\b",
            rf"(?:rather|prefer)\b[\w ]{{0,25}}\b(?:not|didnt|wasnt|werent|wouldnt|dont|isnt)\b"
            rf"[\w ]{{0,12}}\b{_STORE}",
            r"(?:stop|quit|end|cancel|pause|disable|turn off|switch off|no more|no|without) (?:(?:the|this|that"
            r"|your|any) )?(?:recording|storing|saving|transcri\w+|taping|logging|keeping)",
            rf"{_NOT} (?:write|note|take) {_THIS} down",
            r"(?:recording|transcript\w*) off|off the record|no records?\b|not (?:comfortable|okay|ok|happy"
            r"|fine)\b[\w ]{0,25}\brecord",
            r"(?:delete|erase|wipe|remove|destroy|discard|forget|get rid of) (?:all )?(?:of )?(?:everything|what"
            r"(?:ever)? (?:i|ive|we)\b|(?:(?:the|this|that|my|our|your) )?(?:(?:phone|whole) )?(?:call"
            r"|conversation|recording|record|transcript|data)s?\b)",
            r"(?:withdraw|revoke|retract|take back|taking back|rescind)\w*\b[\w ]{0,15}\b(?:consent|permission"
            r"|agreement|yes)",
            r"(?:dont|do not|no longer|didnt|did not|never) (?:consent|give (?:you )?(?:my )?(?:consent"
            r"|permission))|\bi object\b",
            r"(?:dont|do not|no longer|didnt|did not|never) agreed?\b[\w ]{0,20}\b(?:record|stor)"
            r"|changed my mind about\b[\w ]{0,15}\b(?:record|stor|transcri|consent)",
            r"(?:not|dont) have (?:my )?(?:consent|permission)|not allowed to (?:record|store|keep|save)"
            r"|keep this between us",
        )
    ),
    voicemail=(
        r"leave (?:(?:me|us) )?(?:a|your) (?:\w+ )?(?:message|name|number)|(?:after|at) the (?:tone|beep)|voice ?mail"
        r"|record your message|(?:cant|cannot|unable to|not able to) (?:take|answer|come to|get to) (?:your call"
        r"|the phone)"
        r"|answering machine|(?:person|number|subscriber) you\b[\w ]{0,25}\b(?:not available|unavailable)"
    ),
    mailbox_full=(
        r"(?:mail ?box|voice ?mail|inbox)\b[\w ]{0,30}\b(?:full|not (?:yet )?(?:been )?set up)|cannot accept "
        r"(?:any |new )*messages"
    ),
    screener=(
        r"screening|(?:say|state|record) your name\b[\w ]{0,30}\b(?:why|reason|purpose)|see if (?:this person|they)"
    ),
    hold=(
        r"please hold|hold (?:on|the line)|on hold|stay on the line|your call is important|in (?:the )?queue"
        r"|(?:agents|lines|representatives) are\b[\w ]{0,12}\bbusy|(?:one|just a) moment please"
    ),
    common_words="the i you is are to and it this that my what can have for of do not yes with please be your we",
    dangling_words=(
        "a an the my your his our their that this some any every another last next "
        "about after at before between by for from in into near of on than to until with without "
        "and because but if or so unless when whether while like maybe um uh er erm hmm "
        "i i'm i'd i'll i've we they he she am are is was were will would could should "
        "add ask book call email find get make need order put remind send set tell text want"
    ),
)
