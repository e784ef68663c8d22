from voice_agent.models.intent.languages.patterns import Patterns

# Text is case-folded before it is matched, which turns ß into ss.
_END = (
    r"(?=$| (?:bitte|danke|ich|wir|sie|und|aber|weil|denn|das|es|jetzt|sofort|ja|ok|okay|wieder|mehr|wenn)\b)"
)
_SOFT = r"(?:(?:bitte|doch|jetzt|sofort|mal|wieder|lieber|hier|einfach|auch|aber|besser|gar|komplett) )*"
_TRANSCRIPT = r"(?:aufzeichnung(?:en)?|aufnahmen?|mitschrift|mitschnitt|transkript\w*|speicherung)"
_SAID = (
    r"(?:alles )?was (?:ich|wir) (?!über|zu|wegen)(?:\w+ ){0,2}(?:gesagt|besprochen|erzählt|sage)(?: haben?)?"
)
_SPEECH = (
    r"(?:(?:(?:das|dieses|unser|die|diese|den|diesen|meine|eine) )?(?:(?:ganze|gesamte)n? )?"
    rf"(?:gespräch|telefonat|anruf|{_TRANSCRIPT})(?: (?:dieses|des|unseres) \w+)?|meine daten|{_SAID})"
)
_VAGUE = r"(?:das|es|dies|alles|das alles|davon|etwas|meine angaben|das protokoll)"
_TAPE = r"(?:auf(?:zu)?zeichnen|mit(?:zu)?schneiden|mit(?:zu)?schreiben|transkribieren|protokollieren)"
_STORE = rf"(?:{_TAPE}|(?:zu )?speichern|auf(?:zu)?nehmen|aufbewahren|aufschreiben)"
_STORED = (
    r"(?:aufgezeichnet|aufgenommen|gespeichert|mitgeschrieben|mitgeschnitten|protokolliert|transkribiert)"
)
_ERASE = r"(?:lösch(?:en sie|e)?|vernichten sie|entfernen sie|verwerfen sie)"
_CONSENT = r"(?:meine?|die|das) (?:einwilligung|zustimmung|einverständnis|erlaubnis)"
_NOT = r"nichts?(?: mehr| weiter| länger)?"

GERMAN = Patterns(
    withdrawal=(
        rf"(?:^|bitte |{_SPEECH} |das ){_SOFT}{_NOT} (?:{_TAPE}|speichern|aufnehmen){_END}",
        r"(?:speichern sie|speichere|protokollieren sie)"
        rf" {_SOFT}(?:(?:{_SPEECH}|{_VAGUE}) )?{_SOFT}{_NOT}(?: davon)?{_END}",
        r"(?:zeichnen sie|zeichne|nehmen sie|nimm|schreiben sie|schneiden sie)"
        rf" {_SOFT}(?:(?:{_SPEECH}|das|mich) )?{_SOFT}{_NOT} (?:auf|mit){_END}",
        rf"(?:möchte|will) {_SOFT}nicht(?: mehr)? (?:dass"
        rf" (?:sie )?(?:(?:{_SPEECH}|{_VAGUE}|mich|ich) )?{_SOFT})?(?:{_STORED}|{_TAPE}|speichern{_END}"
        rf"|aufnehmen{_END})",
        rf"(?:^|bitte |möchte |will |wünsche ){_SOFT}keinen? (?:weitere )?{_TRANSCRIPT}{_END}",
        rf"(?:stopp\w*|beende\w*|schluss mit)(?: sie)? {_SOFT}(?:die |der |den |dem )?{_TRANSCRIPT}{_END}",
        rf"{_TRANSCRIPT} {_SOFT}(?:stoppen|beenden|ausschalten|abschalten|abbrechen|aus$)",
        rf"(?:schalten|machen|brechen) sie {_SOFT}die {_TRANSCRIPT} {_SOFT}(?:aus|ab)\b",
        rf"hör(?:en sie)? {_SOFT}(?:auf (?:(?:{_SPEECH}|das|mich) )?{_STORE}|mit der {_TRANSCRIPT} auf)",
        rf"{_ERASE} {_SOFT}{_SPEECH}{_END}|{_SPEECH} {_SOFT}(?:löschen|gelöscht (?:wird|werden|haben))",
        rf"(?:widerrufe (?:hiermit )?{_CONSENT}{_END}|{_CONSENT} {_SOFT}(?:zurück|widerrufen))",
        rf"widerspreche der {_TRANSCRIPT}|{_TRANSCRIPT} {_SOFT}nicht (?:mehr )?(?:einverstanden|zu$)",
        rf"dürfen (?:{_SPEECH}|das|mich) {_NOT} {_STORE}",
    ),
    possible_withdrawal=(
        rf"{_ERASE} {_SOFT}{_VAGUE}{_END}|{_VAGUE} {_SOFT}(?:löschen|gelöscht (?:wird|werden|haben))",
        rf"(?:nicht|nichts|ohne)(?: \w+){{0,3}} (?:{_TAPE}|{_STORED} (?:wird|werden))"
        rf"|(?:keinen?|ohne|gegen die|gegen eine) {_TRANSCRIPT}{_END}",
        rf"(?:{_TRANSCRIPT}|protokoll)(?! (?:ins?|im|bei|von) )(?: \w+){{0,3}} (?:nicht|weg|löschen)\b"
        rf"|{_ERASE}(?: \w+){{0,3}} {_TRANSCRIPT}",
        rf"(?:vergessen sie|vergiss) {_SOFT}(?:{_SPEECH}|alles){_END}|(?:bleibt|bitte) unter uns"
        r"|ausserhalb des protokolls",
        r"aus (?:ihren|ihrem|dem|den) (?:akten|unterlagen|system|protokoll|aufzeichnungen)"
        rf" (?:löschen|streichen|entfernen)|(?:streichen|nehmen|löschen|entfernen) sie {_VAGUE} {_SOFT}aus"
        r" (?:ihren|ihrem|dem protokoll)",
        rf"ich (?:widerrufe|widerspreche){_END}|nicht mehr einverstanden|widerrufe {_CONSENT}",
    ),
    no_withdrawal=(
        r"nichts (?:dagegen|gegen)|kein problem",
        r"(?:ich|wir|er) (?:kann|konnte|können|konnten|habe|haben|hat|muss|werde)"
        rf" (?:(?:{_VAGUE}|{_SPEECH}|leider) )*(?:{_NOT} )?(?:{_STORE}|{_STORED}|löschen)",
        rf"{_ERASE} (?:{_SPEECH}|{_VAGUE}) {_SOFT}nicht\b|(?:{_SPEECH} )?{_SOFT}nicht (?:löschen|stoppen|beenden)",
    ),
    hedge=r"\b(?:wenn|falls|ob|wie|kann ich|(?:er|sie) sagte?)(?: (?:ich|man|kann|später|die|das))* $",
    mailbox_full=(
        r"(?:mailbox|sprachbox|anrufbeantworter|speicher)\b[\w ]{0,30}\bvoll\b|keine (?:weiteren )?nachrichten"
    ),
    screener=r"anruffilter|(?:nennen|sagen) sie\b[\w ]{0,15}\bnamen\b[\w ]{0,30}\b(?:grund|warum)",
    menu=r"(?:drücken|wählen) sie (?:bitte |jetzt )*(?:die|\d)",
    hold=(
        r"bitte warten|bleiben sie (?:bitte )?(?:dran|in der leitung|am apparat)|warteschleife"
        r"|einen (?:moment|augenblick) bitte|nächste freie mitarbeiter"
    ),
    recording=(
        r"nach dem (?:signal|piep|pfeif)?(?:ton|piep|signal)"
        r"|(?:ist|spricht|mit|sie haben) (?:die|der|dem|den) (?:\w+ )?"
        r"(?:mailbox|anrufbeantworter|sprachbox)|(?:teilnehmer|gesprächspartner|rufnummer)\b[\w ]{0,40}\bnicht"
    ),
    listening=(
        r"(?:möchten|wollen) sie|(?:kann|soll|darf) ich\b|wer (?:ist|spricht) da|am apparat$|abgehört"
        r"|(?:sie (?:haben|hatten)|hatten sie|haben sie)\b[\w ]{0,40}\b(?:angerufen|gesprochen|hinterlassen)$"
    ),
    absence=(
        r"hinterlassen sie|nachricht (?:zu )?hinterlassen|(?:mailbox|anrufbeantworter|sprachbox) (?:von|der)"
        r"|(?:wir sind|ich bin|sind wir|bin ich) (?:(?:zurzeit|zur zeit|momentan|derzeit|gerade|leider|im moment) )*"
        r"nicht (?:erreichbar|zu erreichen|zu hause|da\b)|ausserhalb (?:unserer|der) \w*zeiten"
        r"|anruf (?:\w+ ){0,3}nicht (?:persönlich )?entgegennehmen|niemand (?:zu hause|erreichbar)"
    ),
)
