from voice_agent.language.phrases.phrasebook import Phrasebook

GERMAN = Phrasebook(
    code="de",
    name="German",
    local_voice="de_DE-thorsten-medium",
    answering="Guten Tag, danke für Ihren Anruf. Ich bin {agent}ein KI-Assistent.",
    answering_for="Guten Tag, danke für Ihren Anruf. Ich bin {agent}der KI-Assistent von {owner}.",
    calling="Guten Tag, hier ist {agent}ein KI-Assistent.",
    calling_for="Guten Tag, hier ist {agent}ein KI-Assistent. Ich rufe im Auftrag von {owner} an.",
    how_can_i_help="Wie kann ich helfen?",
    have_a_moment="Haben Sie einen Moment Zeit?",
    consent_question=(
        "Darf ich eine Mitschrift dieses Gesprächs speichern? Sagen Sie ja oder drücken Sie die Eins. "
        "Mit der Sterntaste können Sie das widerrufen."
    ),
    consent_again=(
        "Das habe ich nicht verstanden. Ist es in Ordnung, wenn ich unser Gespräch mitschreibe? "
        "Sagen Sie ja oder nein, oder drücken Sie die Eins für ja und die Zwei für nein."
    ),
    consent_unclear="Ich habe kein klares Ja gehört und speichere deshalb keine Mitschrift.",
    by_key="Ich bin noch nicht sicher. Bitte drücken Sie die Eins für ja oder die Zwei für nein.",
    consent_notice=(
        "Von diesem Gespräch wird eine Mitschrift gespeichert. "
        "Wenn Sie das nicht möchten, sagen Sie es oder drücken Sie jederzeit die Sterntaste."
    ),
    storing="Vielen Dank.",
    not_storing="Ich speichere keine Mitschrift.",
    erased="Verstanden. Von diesem Gespräch bleibt keine Mitschrift gespeichert.",
    erase_question="Ich habe die Mitschrift angehalten. Soll ich sie löschen?",
    erase_again=(
        "Möchten Sie, dass ich das bisher Gesagte lösche? "
        "Sagen Sie ja oder nein, oder drücken Sie die Eins für ja und die Zwei für nein."
    ),
    not_erased="Gut, ich schreibe weiter mit.",
    pin_accepted="Danke, Ihre PIN ist bestätigt.",
    pin_wrong="Diese PIN ist nicht richtig.",
    pin_locked="Ich kann gerade keine PIN prüfen.",
    keys_withheld="Diese Ziffern kann ich nicht annehmen. Eine PIN gilt nur von Ihrer eigenen Nummer aus.",
    which_message="Gern. Wie lautet Ihre Nachricht?",
    message_read_back="Ihre Nachricht lautet: {message} Soll ich das speichern und weitergeben?",
    message_again=(
        "Stimmt die Nachricht so? Sagen Sie ja oder nein, oder drücken Sie die Eins für ja und die Zwei für nein."
    ),
    message_taken="Danke, ich gebe es weiter.",
    message_not_taken="Ich habe die Nachricht nicht gespeichert. Möchten Sie sie noch einmal sagen?",
    message_unconfirmed="Ich habe die Nachricht als unbestätigt gespeichert. Möchten Sie sie noch einmal sagen?",
    message_unchanged="Die Nachricht bleibt so, wie Sie sie zuerst bestätigt haben. Möchten Sie sie ändern?",
    message_impossible=(
        "In diesem Gespräch kann ich leider keine Nachricht speichern. Es ist nichts gespeichert. "
        "Bitte rufen Sie noch einmal an."
    ),
    your_own_number="Ich gebe die Nummer mit, von der Sie anrufen: {number}.",
    which_number="Ihre Nummer wird mir nicht angezeigt. Unter welcher Nummer sind Sie zu erreichen?",
    which_number_again="Die Nummer habe ich nicht ganz verstanden. Bitte sagen oder tippen Sie sie Ziffer für Ziffer.",
    no_number="Ohne Nummer ist ein Rückruf vielleicht nicht möglich.",
    call_back_on="Rückruf unter {number}.",
    transferring="Einen Moment, ich verbinde Sie.",
    transfer_failed="Ich habe dort niemanden erreicht. Möchten Sie eine Nachricht hinterlassen?",
    still_there="Sind Sie noch da?",
    goodbye="Ich muss das Gespräch jetzt beenden. Auf Wiederhören.",
    voicemail_message="Bitte rufen Sie zurück, unter {number}. Vielen Dank.",
    passing_on="Ich soll Ihnen Folgendes ausrichten: {wording}",
    did_you_get_that="Haben Sie das verstanden?",
    filler="Einen Moment, ich kümmere mich darum.",
    one_moment="Einen Moment, bitte.",
    no_reply="Entschuldigung, darauf konnte ich nicht antworten. Können Sie das bitte wiederholen?",
    no_answer_from_tool="Von {tool} kam keine Antwort. Ich kann nicht sagen, ob es geklappt hat.",
    cannot_hear_you="Ich kann Sie nicht hören. Wenn Sie da sind, sagen Sie bitte etwas oder drücken Sie eine Taste.",
    are_you_a_person="Kurze Frage: Wenn Sie ein Mensch sind, sagen Sie bitte Hallo oder drücken Sie eine Taste.",
    are_you_a_person_again="Wenn das keine Bandansage ist, sagen Sie jetzt bitte Hallo oder drücken Sie eine Taste.",
    withheld_refused="Dieser Anschluss nimmt keine anonymen Anrufe an, bitte rufen Sie mit sichtbarer Nummer an.",
    message_only=(
        "Da Ihre Nummer unterdrückt ist, kann ich nur eine Nachricht aufnehmen. "
        "Bitte nennen Sie Ihren Namen und Ihr Anliegen, und bleiben Sie zum Bestätigen am Apparat."
    ),
    message_only_again="Bitte sprechen Sie jetzt Ihre Nachricht.",
    new_messages=(
        "Sie haben keine neuen Nachrichten.",
        "Sie haben eine neue Nachricht.",
        "Sie haben {count} neue Nachrichten.",
    ),
    reminders_soon=(
        "Eine Erinnerung ist binnen eines Tages fällig.",
        "{count} Erinnerungen sind binnen eines Tages fällig.",
    ),
    key_for_messages="Fragen Sie nach den Nachrichten, oder drücken Sie die Eins.",
    key_for_reminders="Fragen Sie nach den Erinnerungen, oder drücken Sie die Zwei.",
    message_from="Von {caller}: {message}",
    unconfirmed_message_from="Von {caller}, nicht bestätigt: {message}",
    a_withheld_number="einer unterdrückten Nummer",
    more_messages="Es gibt noch weitere. Drücken Sie dafür die Eins.",
    no_more_messages="Das war die letzte Nachricht.",
    wants_own_messages=r"^(?!.*\b(?:merk|erinner|hinterlass|schick|lösch|nicht\b)).*\bnachricht"
    r"|\b(?:wer hat|hat jemand) angerufen",
    wants_own_reminders=r"^(?!.*\b(?:merk|stell|setz|lösch|nicht\b)).*\berinnerungen\b",
    wants_call_back=r"rückruf|zurück(?:zu|ge)?ruf|\bruf\w* (?:\w+ ){0,4}(?:zurück|an)\b|\bmich (?:\w+ )?anrufen",
    wants_message=r"\bnachricht (?:\w+ ){0,3}(?:hinterlassen|aufnehmen)|\betwas ausrichten",
    passes_on=r"\b(?:sagen|richten) sie (?:\w+ )?(?:ihm|ihr|ihnen|herrn|frau)\b|\bnachricht (?:ist|lautet)\b",
    common_words="der die das ich sie ist und nicht ein eine zu mit bitte nein ja mein haben wir möchte kann mir wie",
    about_phone_number=r"telefon|handy|rufnummer|\b(meine|ihre|deine|welcher?) nummer|erreich|zurückrufen",
    backchannels="ja|jaja|jo|gut|genau|ach|ach so|verstehe|stimmt|richtig|klar|alles klar|prima|super|schön|danke|ähm?",
    stop_words="warte|warten|nein|stopp|halt|moment",
    bare_answers=(
        "ja|jawohl|nein|nee|okay|ok|gerne?|genau|richtig|klar|natürlich|bitte|danke|(das )?stimmt|in ordnung"
        "|das (ist|war) (richtig|alles)"
    ),
    open_questions=(
        "was|wer|wen|wem|wann|wo\\w*|wie|warum|welche\\w*|um wie|sonst noch|(können|könnten|würden) sie mir"
    ),
    closing_words="tschüss|wiederhören|wiedersehen|danke( schön| sehr)?|vielen dank",
    dangling_words=(
        "der|die|das|den|dem|des|eine|einen|einem|einer|mein|meine|meinen|meinem|meiner"
        "|am|bei|beim|bis|für|gegen|im|in|ins|nach|ohne|seit|über|um|vom|von|wegen|zum|zur|zwischen"
        "|aber|also|dass|ob|oder|sondern|und|weil|wenn|ich|wir"
    ),
    hesitations="ähm?|(?<!m-)hm+|moment( mal| bitte)?|augenblick|mal (sehen|schauen)",
    dictated_things="nummer|ziffern|code|postleitzahl|konto",
    amount_questions=r"\b(wie ?(viele?|alt|lange)|wann|uhrzeit|welche[rsn]?|oder)\b[^.?]*\?",
    before_amounts="um|ab|bis|für|gegen|nach|vor|von|seit|etwa",
)
