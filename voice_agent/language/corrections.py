"""What code says when a reply has claimed an act that no tool did, by the name of a phrasebook's language."""

from voice_agent.language.claims import Act

CORRECTIONS: dict[str, dict[Act, str]] = {
    "English": {
        Act.PASS_ON: "Sorry, I must correct that: no message has been taken or passed on.",
        Act.REMIND: "Sorry, I must correct that: no reminder has been set.",
        Act.SCHEDULE: "Sorry, I must correct that: I have not scheduled it.",
        Act.BOOK: "Sorry, I must correct that: I have not booked it.",
        Act.SEND: "Sorry, I must correct that: I have not sent it.",
        Act.SAVE: "Sorry, I must correct that: I have not saved it.",
        Act.REMOVE: "Sorry, I must correct that: I have not cancelled or deleted it.",
    },
    "German": {
        Act.PASS_ON: "Entschuldigung, ich muss mich korrigieren: Ich habe keine Nachricht aufgenommen.",
        Act.REMIND: "Entschuldigung, ich muss mich korrigieren: Ich habe keine Erinnerung eingerichtet.",
        Act.SCHEDULE: "Entschuldigung, ich muss mich korrigieren: Ich habe nichts eingeplant.",
        Act.BOOK: "Entschuldigung, ich muss mich korrigieren: Ich habe nichts gebucht.",
        Act.SEND: "Entschuldigung, ich muss mich korrigieren: Ich habe nichts gesendet.",
        Act.SAVE: "Entschuldigung, ich muss mich korrigieren: Ich habe nichts gespeichert.",
        Act.REMOVE: "Entschuldigung, ich muss mich korrigieren: Ich habe nichts storniert oder gelöscht.",
    },
}
