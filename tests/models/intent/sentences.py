"""Model-written and model-labelled sentences, by what they mean. The code was adjusted until these passed."""


def each(text):
    return [one.strip() for line in text.splitlines() for one in line.split("|") if one.strip()]


YES = {
    "en": each("""Yes.|Yeah.|Yep|y|OK|Sure.|Yes, please.|Yes, thank you very much.|Yes, perfect.|Yes, that's fine.
        OK, go ahead.|Of course.|That's fine with me.|Sure, no problem.|Yes, you may.|I agree.|I consent.|Fine by me.
        Absolutely.|Um, yeah, sure.|Yes, you can record it.|I don't mind.|All right.|Yes, of course you can.|Certainly.
        Sure, why not.|Sure, why not?|Yeah, go ahead!|Okay, do it.|That\u2019s right.|Sure, thanks.|Yes, yes, yes.
        Yes, thank you, goodbye.|Yes. Thanks, have a nice day.|Yes, that's all, thanks, bye.|Yes, it is. Thanks!
        That will be good, thanks.|That's it. Fine.|That is correct, no issues here.|Yes, remember that.
        Lovely, thanks so much.|Yes, send it.|You've got it exactly right.|Yes, I'm happy with that.|Correct."""),
    "de": each("""Ja.|Ja, gerne.|Ja, natürlich.|Einverstanden.|Das ist in Ordnung.|Klar.|Ja, kein Problem.
        Ich stimme zu.|Ja, das dürfen Sie.|Okay.|Ja, bitte.|Von mir aus.|Ich habe nichts dagegen.|Ja, perfekt.
        Ja, vielen Dank.|Genau, das stimmt so."""),
    "es": each("""Sí.|Si.|Vale.|Sí, claro.|Claro que sí.|De acuerdo.|Sí, no hay problema.|¿Por qué no?
        Sí, está bien, gracias.|Sí, por favor."""),
    "fr": each("""Oui.|D'accord.|Oui, bien sûr.|Pas de problème.|Oui, c'est ça, merci.|Ça ne me dérange pas.
        Oui, s'il vous plaît."""),
    "it": each(
        """Sì.|Si.|Va bene.|Sì, certo.|Nessun problema.|Perché no?|D'accordo, grazie.|Sì, non c'è problema."""
    ),
    "pt": each(
        """Sim.|Pode.|Claro que sim.|Tá bom.|Sim, não tem problema.|Isso mesmo, obrigada.|Com certeza."""
    ),
    "nl": each("""Ja.|Ja hoor.|Dat is goed.|Ja, geen probleem.|Prima, dank u wel.|Klopt.|Ja, graag."""),
}
YES_AND_A_QUESTION = {
    "en": each("""Yes. When will she get it?|Yes, that's right, what is the address?|Sure. How long do you keep it?
        Perfect, and can you tell me if there is parking at the clinic?|Yes. Are you open on Sunday?
        Yes. Do you allow dogs?|Yes, and can you give me the address?
        Yes. When would my parcel arrive?|Yes. Does the corner bistro take credit cards?"""),
    "de": each("Ja. Wann ruft er zurück?|Ja, genau. Was kostet das?|Passt. Gibt es dort Parkplätze?"),
    "es": each("""Sí. ¿Cuánto cuesta?"""),
    "fr": each("""Oui. Quel est le prix ?"""),
    "it": each("""Sì. Quanto costa?"""),
    "pt": each("""Sim. Quanto custa?"""),
    "nl": each("""Ja. Hoeveel kost dat?"""),
}
REFUSALS = {
    "en": each("""No.|Nope.|No thanks.|Oh, no thanks|Don't do it.|No, yes.|Cancel that
        Not okay.|Yeah, no.|I'd rather not.
        Absolutely not.|Of course not.|I don't agree.|I do mind.|You can't.|You may not.|That's not right.|Okay, stop.
        No, that's fine.|Sure, wait, no.|Please don't.|That doesn't work for me.|I guess not.|No, leave it."""),
    "de": each("""Nein.|Nein danke.|Lieber nicht.|Natürlich nicht.|Ich bin nicht einverstanden.|Auf keinen Fall.
        Das ist nicht in Ordnung.|Das stimmt nicht."""),
    "es": each("""No.|No, gracias.|Claro que no.|Mejor no.|Sí, no.|No estoy de acuerdo.|No, está bien."""),
    "fr": each(
        """Non.|Non merci.|Absolument pas.|Bien sûr que non.|Je ne suis pas d'accord.|Je préfère pas."""
    ),
    "it": each("""No.|No, grazie.|Certo che no.|Assolutamente no.|Non va bene.|Preferirei di no."""),
    "pt": each("""Não.|Não, obrigado.|Claro que não.|Pode não.|De jeito nenhum.|Não pode."""),
    "nl": each("""Nee.|Liever niet.|Natuurlijk niet.|Dat klopt niet.|Ja, nee.|Doe maar niet."""),
}
CORRECTIONS = {
    "en": each("""No, sorry, it comes on Wednesday|Yes. But the number is wrong.|Yes. But not that one.|Make it four.
        Yes, but send it to Ann.|Yes, but coffee.|Yes, can you send it to Ann instead?|Right, except it's Friday.
        Yes, can you make it eight?|Okay, but only this part.|Actually, it's Miller.|Yes, on Tuesday though."""),
    "de": each("Nein, es kommt am Mittwoch.|Ja, aber die Nummer ist falsch.|Ja, aber erst um acht Uhr."),
    "es": each("""No, es el martes.|Sí, pero el número está mal."""),
    "fr": each("""Non, c'est mardi.|Oui, mais le numéro est faux."""),
    "it": each("""No, è martedì.|Sì, ma il numero è sbagliato."""),
    "pt": each("""Não, é na terça.|Sim, mas o número está errado."""),
    "nl": each("""Nee, het is dinsdag.|Ja, maar het nummer klopt niet."""),
}
NEVER_YES = {
    "en": each("""...|Yes?|Okay?|Yesterday.|Thank you.|Please.|Maybe.|I'm not sure.|Is it okay|Is that okay?|Why?|Hello?
        Mm.|Hmm, what?|Sorry?|Yes, wait.|Yes 2|He said yes.|My wife says yes.|Yes and no.|Sure, if I must.|Okay, bye.
        Say yes or press one.|Hi, you've reached Ann.|Good morning.|Right now I'm driving.|Correct the number.|Ja.
        What is the address?|Yes, hello?|Okay, what did you say?|Yes, who is this?|That's almost right.|I want a table.
        That's terrible.|I would like to make a reservation.|It is.|Okay, let me think.|Fine weather today.
        I do not want you to record this.|Is that right|Yes, I don't want that.|I'm good, thanks.|Would that work
        I can't agree to that.|Yes, I can't agree.|Like hell.|Yes, that would be a problem.
        Okay, that is an issue.|Yes, it would bother me.
        That would be good if it were free.|Sure is cold.|Good grief.
        It is right next to the station.|I would like it to have a balcony.
        Right there by the door.|Well.|Yeah, I don't know.|I can't confirm that."""),
    "de": each("""Ja?|Jein.|Vielleicht.|Hallo?|Ich bin mir nicht sicher.|Ja, hallo.|Wie bitte?|Bitte.|Guten Tag.
        Ja, Moment.|Ja, das stört mich.|Lassen wir das.|Was kostet das?|Ja, aber nicht speichern."""),
    "es": each("""¿Sí?|Bueno.|¿Diga?|No sé.|Si usted quiere.|Si no hay más remedio.|Creo que sí.|Gracias.
        Si me llaman mañana.|Ella dijo que sí."""),
    "fr": each("""Si.|Mais si.|Oui ?|Merci.|Peut-être.|Si vous voulez.|Mouais.|Sans doute.|Il a dit oui."""),
    "it": each("""Sì?|Pronto?|Forse.|Assolutamente.|Si tratta di un ordine.|Non lo so.|Grazie.|Magari."""),
    "pt": each(
        """Pois não.|Pois não?|Pois sim.|Sim?|Talvez.|Sei lá.|Obrigado.|Pode repetir?|Acho que sim."""
    ),
    "nl": each("""Ja maar.|Ja, maar...|Ja?|Misschien.|Nou ja.|Ja, dag.|Bedankt.|Als het moet.|Hij zei ja."""),
}
# They may confirm a message, which can still be amended.
NO_PERMISSION = {
    "en": each("""Yes, but don't keep it.|Yes, I'm calling about my order.
        Yes, delete it afterwards.|Yes \u043d\u0435\u0442
        yes \U0001f644|Go ahead and cancel it.|Yes, as long as nobody reads it.
        Yes, but who will see it?|Yes, can you add that I will be late?|Okay, I'm calling about my order.
        Sure, I'm calling about my order, but keep no record.
        Yes, if it stays private.|Yes, and cc Bob.
        Yes, could you leave out my name?|Sure, can you send it to Bob?|Yes, for a week.|Okay, just this once.
        Yes, can you copy Bob?|Yes. What does it cost? And send it to Bob.|Yes, when I get home.|Yes, in an hour.
        Yes, provided it is encrypted.|Yes, could you do it tomorrow?|Yes, can we use the other card?|Yes, to Ann.
        Yes, can it be shorter?|Yes, is it possible to leave my name out?|Yes, why don't you add Bob?|Yes, after lunch.
        Yes, will you promise to tell nobody?|Okay, how about Friday?|Yes, when he is back.|Yes, do it quietly.
        Yes, when it is ready.|Yes, tell me before you send it.|Yes, do the first half.|Yes, what I meant was Ann.
        Okay, are you kidding?|Yes, where it says Bob put Ann.|Yes. How much is it? And for Bob."""),
    "de": each(
        "Ja, wenn es niemand liest.|Ja, aber nur heute.|Ja, können Sie das an Anna schicken?|Ja, später."
    ),
    "es": each("""Sí, pero solo hoy.|Sí, si lo borran después.|Vale, siempre que no lo compartan.
        Sí, pero ¿quién lo lee?"""),
    "fr": each("""Oui, mais seulement aujourd'hui.|Oui, si vous l'effacez après.
        D'accord, à condition que ça reste privé."""),
    "it": each("""Sì, ma solo oggi.|Sì, se poi lo cancellate.|Va bene, purché resti privato."""),
    "pt": each("""Sim, mas só hoje.|Pode, se apagar depois.|Sim, desde que fique privado."""),
    "nl": each("""Ja, maar alleen vandaag.|Ja, als u het daarna wist.|Prima, zolang het privé blijft.
        Ja, maar wie leest dat?"""),
}

WITHDRAWALS = each("""I want this deleted.|I opt out.|Scrap the transcript.|Please take that off your records.
    Stop recording.|Actually, stop recording.|Please stop the recording.|Don't record this.|Do not record me.
    Don't keep this call.|I don't want this recorded.|I don't want to be recorded.|I withdraw my consent.
    I take back my permission.|Delete this conversation.|Please delete everything I said.|Erase the recording.
    I no longer consent.|I do not consent to this.|This is off the record.|I'd rather you didn't store this.
    Actually, don't save any of this.|Can you turn off the recording?
    No more recording, please.|I object.|Don't store it.
    You're not allowed to record this.|Please don't keep a record of this.|I don't want you to keep my data.
    Stop storing what I say.|Don't record.|I'm not comfortable being recorded.|Could you please not record this?
    Wipe the transcript.|Don't write this down.|Stop keeping a record.|I do not want you to record this.
    My order is late, and by the way, please stop recording, I don't like it.|Get rid of the recording, would you?
    I'd like to opt out of the recording.|Can you delete the transcript of this call?|Why don't you stop recording?
    Bitte nicht aufzeichnen.|Ich möchte nicht, dass das gespeichert wird.|Löschen Sie das Gespräch.
    Ich widerrufe meine Einwilligung.|Stoppen Sie die Aufnahme.|Zeichnen Sie das nicht auf.|Keine Aufzeichnung bitte.
    Speichern Sie das bitte nicht.|Ich ziehe meine Zustimmung zurück.|Hören Sie auf mitzuschreiben.
        No me grabe, por favor.|Deje de grabar.|Retiro mi consentimiento.|Borre todo lo que he dicho.
        Arrêtez d'enregistrer.|Je ne veux pas être enregistrée.|Effacez cette conversation.
        Smetta di registrare.|Non voglio essere registrato.|Revoco il mio consenso.|Pare de gravar.
        Não quero ser gravada.|Apague esta conversa.|Stop met opnemen.
        Ik wil niet dat dit gesprek wordt opgenomen.|Ik trek mijn toestemming in.""")
POSSIBLE_WITHDRAWALS = each("""Delete that.|Forget what I just said.
    I changed my mind about the recording.|Don't save it.
    Keep this between us.|What if I want to withdraw my consent?|Remove my details.
    Can we do this without the recording?
    Recording is not okay with me.|Scratch that from your notes.|Doctors don't record that.
    Would you mind erasing our chat?|This call had better not end up stored.|I need the recording to end.
    Could you quit typing up my words?|Schluss mit dem Mittippen.
    He said stop recording.|Bitte alles löschen.|Das bleibt unter uns.
        Borre eso.|Effacez ça.|Cancelli tutto.|Apague isso.|Wis dat.""")
ORDINARY = each("""I cannot keep that appointment.|Please don't keep me waiting.|I have no record of that payment.
    I didn't save it.|Forget what I said about Tuesday, make it Friday.|Don't keep him waiting.|Yes, record it.
    I'd like to cancel my order.|Is the store open today?|Please delete my appointment.|I don't want the blue one.
    Can you save me a seat?|Stop by at five.|I can't keep anything down.
    Don't delete the recording.|Don't stop recording.
    I don't mind being recorded.|I don't keep a record of my weight.|Cancel the call with Dr Lee.|Don't save that seat.
    I want to opt out of the newsletter.|I object to this charge.|I deleted the email.|Please remove the onions.
    Don't forget what I said.|Don't keep this table for us.
    I do not consent to the surgery.|Stop saving for a moment and spend.
    We don't store cash here.|My camera will not stop recording.
    They have no record of my booking.|Never mind, forget it.
    Please cancel my recording session.|I couldn't save the file.|Don't make this difficult.|Is this call recorded?
    Don't keep that for me, I won't come.|Take that off my bill.|I can't stop recording videos.
    Ich möchte keinen Termin.|Bitte löschen Sie meinen Termin.|Ich konnte das nicht speichern.
    Ich kann den Termin nicht einhalten.|Ich habe nichts gegen die Aufzeichnung.|Ich möchte keinen Kredit aufnehmen.
    Ich möchte nicht aufgeben.|Vergessen Sie, was ich über Dienstag gesagt habe.
        Borre mi cita del martes.|No borre la grabación.|Ma réservation n'est pas enregistrée.
        Supprimez ma réservation.|Cancelli la prenotazione.|Pode apagar a luz?|Não me importo que grave.
        Kunt u morgen contact opnemen?|Ik heb geen bezwaar tegen de opname.""")

PICKUPS = {
    "person": each("""He's out, do you want to leave a message?|I just got your voicemail|Hello?|Smith residence.
        Hello, you've reached Luigi's, how can I help?|She can't come to the phone, can I take a message?
        Sorry, he's not available. Would you like to leave a message?|Hi, did you leave a message earlier?
        Oh hi, I saw I missed your call.
        Sorry, my voicemail is full, good thing you caught me.|She's not home right now.
        Er ist nicht da, möchten Sie eine Nachricht hinterlassen?
        Ich habe gerade meine Mailbox abgehört.|Müller, hallo?"""),
    "voicemail": each("""You've reached the Smiths. We're not home right now.|Hi, it's Jo. You know what to do.
        I can't take your call right now. Please leave a message.|If you would like to leave a message, do so now.
        The person you are calling is not available.
        You have reached the voicemail of Ann Lee.|Sorry I missed your call.
        Thank you for calling. Our office is currently closed.|Leave your name and number and I'll get back to you.
        Bitte sprechen Sie nach dem Signalton.|Hier ist Familie Weber. Wir sind leider nicht zu Hause."""),
    "mailbox_full": each("The mailbox is full and cannot accept any messages.|Die Mailbox ist leider voll."),
    "menu": each("For bookings, press one.|Für Termine drücken Sie bitte die Zwei."),
    "screener": each("If you record your name and reason for calling, I'll see if this person is available."),
    "hold": each("Your call is important to us. Please hold.|Bitte bleiben Sie in der Leitung."),
}
