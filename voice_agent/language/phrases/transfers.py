"""What code says and listens for when it puts a caller through, or when the owner listens in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TransferPhrases:
    # To the caller.
    who_is_calling: str
    what_about: str
    please_hold: str
    still_trying: str
    connected: str
    anything_else: str
    taken_over: str
    # In place of the usual ones, on a line whose owner may listen in.
    consent_question: str
    consent_again: str
    consent_notice: str

    # To the person who is rung. The first tells nothing of the caller.
    caller_waiting: str
    from_contact: str
    name: str
    no_name: str
    reason: str
    choices: str
    choices_by_key: str
    which_answer: str
    answer_read_back: str
    will_pass_on: str
    go_ahead: str
    will_not_connect: str
    caller_left: str

    # Regular expressions, in any case. These four are searched for in a caller's words, without punctuation.
    wants_a_person: str
    wants_named: str
    not_wanted: str
    objects_to_listening: str
    # What stands before a name, and before an answer to pass on.
    before_name: str
    before_answer: str
    # For all the words of a turn of the person who is rung, without punctuation.
    asks_who: str
    takes_the_call: str
    refuses_the_call: str


_ENGLISH = TransferPhrases(
    who_is_calling="May I ask who is calling?",
    what_about="And what is it about?",
    please_hold="Please hold while I try to reach them. To stop waiting, press any key.",
    still_trying="I am still trying. Please hold.",
    connected="You are through. I am leaving the call.",
    anything_else="Is there anything else I can do?",
    taken_over="The person I work for is taking over now. I am leaving the call.",
    consent_question=(
        "May I keep a written record of this call, and may the person I work for listen in and join us? "
        "Say yes or press 1. You can withdraw with the star key."
    ),
    consent_again=(
        "Sorry, I did not catch that. Is it all right if I write down what we say, and if the person I work for "
        "listens in? Say yes or no, or press 1 for yes and 2 for no."
    ),
    consent_notice=(
        "A written record of this call is kept, and the person I work for may listen in and join us. "
        "To object, say so or press the star key, at any time."
    ),
    caller_waiting="I have a caller waiting for you. To hear who it is, say yes or press 1.",
    from_contact="The call shows the number of {contact}.",
    name="They give their name as: {name}.",
    no_name="They gave no name.",
    reason="Their reason, in their words: {reason}.",
    choices="Will you take the call? Say yes or press 1. Say no or press 2. To have me pass on an answer, press 3.",
    choices_by_key="Please press 1 to take the call, 2 to decline, or 3 to give an answer.",
    which_answer="What shall I tell them?",
    answer_read_back="I will tell them: {answer}. Is that right?",
    will_pass_on="I will pass that on. Goodbye.",
    go_ahead="Go ahead, they can hear you now.",
    will_not_connect="I will not put them through. Goodbye.",
    caller_left="The caller is no longer waiting. Goodbye.",
    wants_a_person=r"\bput me through\b|\b(?:transfer|connect) (?:me|my call)\b"
    r"|\b(?:be|get) (?:put through|transferred)\b"
    r"|\b(?:speak|talk) (?:to|with) (?:an? |the |your )?(?:real |actual |live )?"
    r"(?:someone|somebody|person|human|owner|boss|manager|operator|him|her)\b",
    wants_named=r"\b(?:speak|talk) (?:to|with) (?:the )?{name}\b|\bis {name} (?:there|in|available|around)\b"
    r"|^(?:the )?{name} please\b",
    not_wanted=r"\b(?:dont|do not|no need to|never) (?:\w+ ){0,2}(?:put|transfer|connect|speak|talk|be)\b",
    objects_to_listening=r"\b(?:no|not|dont|never|nobody|stop|without|mustnt|shouldnt|cant) (?:\w+ ){0,6}"
    r"(?:listen|eavesdrop|overhear)|\blisten\w* (?:\w+ ){0,3}(?:not|no)\b",
    before_name=r"(?:(?:yes|yeah|sure|of course|hi|hello|oh|um|uh)\W+)*"
    r"(?:(?:my name is|my name's|the name is|this is|it is|it's|i am|i'm)\s+)?",
    before_answer=r"(?:(?:no|not now|okay|ok|well|please|just|can you|could you)\W+)*"
    r"(?:tell (?:him|her|them|the caller)|let (?:him|her|them|the caller) know)\W+(?:that\s+(?!is\b))?",
    asks_who=r"(?:(?:yes|okay|ok|sure) )?(?:who is (?:it|calling|that)|whos (?:calling|that)|go (?:on|ahead))",
    takes_the_call=r"(?:(?:yes|yeah|sure|okay|ok|please) )*(?:put (?:him|her|them|it|the caller) (?:through|on)"
    r"|(?:ill|i will) take (?:it|the call)|connect (?:him|her|them|us|me)|accept)(?: please| thanks| thank you)*",
    refuses_the_call=r"(?:(?:no|sorry|please|just) )*(?:decline|not (?:right )?now|take a message"
    r"|(?:im|i am) (?:busy|in a meeting|driving))(?: please| thanks| right now| sorry)*",
)

_GERMAN = TransferPhrases(
    who_is_calling="Darf ich fragen, wer anruft?",
    what_about="Und worum geht es?",
    please_hold="Bitte bleiben Sie dran, ich versuche es. Mit einer beliebigen Taste beenden Sie das Warten.",
    still_trying="Ich versuche es weiter. Bitte bleiben Sie dran.",
    connected="Sie sind verbunden. Ich verlasse das Gespräch.",
    anything_else="Kann ich sonst noch etwas für Sie tun?",
    taken_over="Die Person, für die ich arbeite, übernimmt jetzt. Ich verlasse das Gespräch.",
    consent_question=(
        "Darf ich eine Mitschrift dieses Gesprächs speichern, und darf die Person, für die ich arbeite, mithören "
        "und dazukommen? Sagen Sie ja oder drücken Sie die Eins. Mit der Sterntaste können Sie das widerrufen."
    ),
    consent_again=(
        "Das habe ich nicht verstanden. Ist es in Ordnung, wenn ich mitschreibe und die Person, für die ich arbeite, "
        "mithört? Sagen Sie ja oder nein, oder drücken Sie die Eins für ja und die Zwei für nein."
    ),
    consent_notice=(
        "Von diesem Gespräch wird eine Mitschrift gespeichert, und die Person, für die ich arbeite, kann mithören "
        "und dazukommen. Wenn Sie das nicht möchten, sagen Sie es oder drücken Sie jederzeit die Sterntaste."
    ),
    caller_waiting="Ein Anruf wartet auf Sie. Um zu hören, wer es ist, sagen Sie ja oder drücken Sie die Eins.",
    from_contact="Der Anruf zeigt die Nummer von {contact}.",
    name="Als Name wurde genannt: {name}.",
    no_name="Ein Name wurde nicht genannt.",
    reason="Als Grund wurde genannt: {reason}.",
    choices=(
        "Nehmen Sie den Anruf an? Sagen Sie ja oder drücken Sie die Eins. Sagen Sie nein oder drücken Sie die Zwei. "
        "Wenn ich etwas ausrichten soll, drücken Sie die Drei."
    ),
    choices_by_key="Bitte drücken Sie die Eins zum Annehmen, die Zwei zum Ablehnen oder die Drei für eine Antwort.",
    which_answer="Was soll ich ausrichten?",
    answer_read_back="Ich richte aus: {answer}. Ist das richtig?",
    will_pass_on="Ich richte es aus. Auf Wiederhören.",
    go_ahead="Bitte sprechen Sie, man hört Sie jetzt.",
    will_not_connect="Ich stelle nicht durch. Auf Wiederhören.",
    caller_left="Der Anruf wartet nicht mehr. Auf Wiederhören.",
    wants_a_person=r"\bverbinden sie mich\b|\bmich (?:\w+ ){0,4}(?:verbinden|durchstellen)\b|\bstellen sie mich\b"
    r"|\b(?:verbunden|durchgestellt) werden\b"
    r"|\b(?:jemande[mn]|menschen|mitarbeiter\w*|chef\w*|ihn|ihm|ihr) (?:\w+ )?(?:sprechen|reden)\b",
    wants_named=r"\b{name} (?:\w+ )?(?:sprechen|reden)\b|\bist {name} (?:da|zu sprechen|erreichbar)\b",
    not_wanted=r"\b(?:nicht|niemande[mn]) (?:\w+ ){0,3}(?:verbinden|verbunden|durch\w*|sprechen|reden)\b"
    r"|\bmich nicht\b",
    objects_to_listening=r"\b(?:nicht|niemand\w*|kein\w*|ohne|auf|stopp) (?:\w+ ){0,6}(?:mit|zu)(?:zu)?hör"
    r"|\b(?:mit|zu)hör\w* (?:\w+ ){0,4}(?:nicht|nein|beenden|aufhören)\b",
    before_name=r"(?:(?:ja|hallo|guten tag|natürlich|äh|ähm)\W+)*"
    r"(?:(?:mein name ist|ich heiße|ich bin|hier ist|hier spricht)\s+)?",
    before_answer=r"(?:(?:nein|jetzt nicht|okay|bitte)\W+)*(?:sag(?:e|en sie)?|richte(?:n sie)?) "
    r"(?:ihm|ihr|ihnen|dem anrufer|der anruferin)(?: bitte)?(?: aus)?\W+",
    asks_who=r"(?:(?:ja|okay) )?wer (?:ist (?:es|das|dran)(?: denn)?|ruft (?:denn )?an)",
    takes_the_call=r"(?:(?:ja|okay|gerne?|bitte) )*(?:stell(?:e|en sie)? (?:(?:ihn|sie|bitte) )*durch|durchstellen"
    r"|verbinden(?: sie)?|annehmen|ich nehme (?:ihn |den anruf )?an)(?: bitte| danke)*",
    refuses_the_call=r"(?:(?:nein|bitte|leider) )*(?:ablehnen|jetzt nicht|gerade nicht|keine zeit)(?: bitte| danke)*",
)

TRANSFER_PHRASES = {"en": _ENGLISH, "de": _GERMAN}


def tells_of_listening(wording: str | None) -> bool:
    """Whether consent to this wording covers the owner's listening in."""
    return any(wording in (one.consent_question, one.consent_notice) for one in TRANSFER_PHRASES.values())
