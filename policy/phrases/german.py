from policy.phrases.phrasebook import Phrasebook

# Text is case-folded before it is matched, which turns ß into ss.
_STORE = (
    r"(?:auf(?:zu|ge)?zeichn\w+|aufnahme\w*|auf(?:zu)?nehm\w+|aufgenommen|(?:ge)?speicher\w+|mit(?:zu|ge)?schr"
    r"(?:ei|ie)b\w+"
    r"|mitschrift|mit(?:ge)?schn\w+|protokoll\w*|transkri\w+|aufbewahr\w+)"
)

GERMAN = Phrasebook(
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
    consent_again="Darf ich eine Mitschrift dieses Gesprächs speichern? Bitte sagen Sie ja oder nein.",
    consent_notice=(
        "Von diesem Gespräch wird eine Mitschrift gespeichert. "
        "Wenn Sie das nicht möchten, sagen Sie es oder drücken Sie jederzeit die Sterntaste."
    ),
    storing="Vielen Dank.",
    not_storing="Ich speichere keine Mitschrift.",
    erased="Verstanden. Von diesem Gespräch bleibt keine Mitschrift gespeichert.",
    pin_accepted="Danke, Ihre PIN ist bestätigt.",
    pin_wrong="Diese PIN ist nicht richtig.",
    pin_locked="Ich kann gerade keine PIN prüfen.",
    keys_withheld="Diese Ziffern kann ich nicht annehmen. Eine PIN gilt nur von Ihrer eigenen Nummer aus.",
    message_read_back="Ihre Nachricht lautet: {message} Soll ich das speichern und weitergeben?",
    yes_or_no="Bitte sagen Sie ja oder nein.",
    message_taken="Danke, ich gebe es weiter.",
    message_not_taken="Ich habe die Nachricht nicht gespeichert. Möchten Sie sie noch einmal sagen?",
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
    yes=(
        "ja|jawohl|jo|jep|klar|na klar|alles klar|sicher|natürlich|selbstverständlich|gerne?|okay|ok|genau|richtig"
        "|(?:ich bin )?(?:damit )?einverstanden|(?:(?:das )?(?:ist|geht) )?(?:für mich )?(?:in ordnung|okay|ok)"
        "|kein problem|(?:das )?passt|(?:das )?stimmt|machen sie (?:das|nur)|von mir aus|meinetwegen|auf jeden fall"
    ),
    polite="bitte|danke|vielen dank|sehr|äh|ähm|also|gut|dann|und",
    no="nein|nee|ne|nö|nicht|lieber nicht|auf keinen fall|niemals|stopp|abbrechen|keinesfalls",
    may_store=(
        r"ich stimme zu|ich willige ein|(?:das )?(?:dürfen|können) sie|sie dürfen|(?:ich habe )?nichts dagegen"
    ),
    withdrawal="|".join(
        (
            rf"\b(?:nicht|nichts|kein|keine|keinen|ohne)\b(?! dagegen| problem)[\w ]{{0,40}}\b{_STORE}",
            rf"{_STORE}[\w ]{{0,30}}\b(?:nicht|nichts|stoppen|beenden|löschen|aus|ausschalten|abschalten"
            rf"|abbrechen)\b",
            r"(?:zeichnen|nehmen|schreiben|zeichne|nimm|schreib)\b[\w ]{0,30}\bnichts? (?:mehr )?(?:auf|mit)\b",
            rf"(?:stopp\w*|beende\w*|hör\w* (?:sie )?(?:bitte )?auf|schluss mit)\b[\w ]{{0,25}}\b{_STORE}",
            rf"lösch\w*\b[\w ]{{0,25}}\b(?:alles|gespräch|daten|anruf|was ich|{_STORE})|(?:alles|gespräch|daten"
            rf"|anruf) (?:bitte |wieder )*löschen",
            r"widerruf\w*|widersprech\w*|(?:einwilligung|zustimmung|einverständnis)\b[\w ]{0,15}\bzurück"
            r"|nicht mehr einverstanden",
        )
    ),
    voicemail=(
        r"nach dem (?:signal|piep|pfeif)?ton|mailbox|anrufbeantworter|sprachbox|hinterlassen sie|nachricht "
        r"(?:zu )?hinterlassen"
        r"|(?:zurzeit|zur zeit|momentan|vorübergehend|derzeit) (?:leider )?nicht (?:erreichbar|zu erreichen)"
    ),
    mailbox_full=(
        r"(?:mailbox|sprachbox|anrufbeantworter|speicher)\b[\w ]{0,30}\bvoll\b|keine (?:weiteren )?nachrichten"
    ),
    screener=r"anruffilter|(?:nennen|sagen) sie\b[\w ]{0,15}\bnamen\b[\w ]{0,30}\b(?:grund|warum)",
    hold=(
        r"bitte warten|bleiben sie (?:bitte )?(?:dran|in der leitung|am apparat)|warteschleife|einen (?:moment"
        r"|augenblick) bitte"
    ),
    common_words="der die das ich sie ist und nicht ein eine zu mit bitte nein ja mein haben wir möchte kann mir wie",
    dangling_words=(
        "der die das den dem des eine einen einem einer mein meine meinen meinem meiner "
        "am bei beim bis für gegen im in ins nach ohne seit über um vom von wegen zum zur zwischen "
        "aber also dass ob oder sondern und weil wenn äh ähm hm ich wir"
    ),
)
