"""Answers as people give them on the telephone, in five languages. Model-written and model-labelled."""

from itertools import product

import pytest

from voice_agent.language.answers import Answer
from voice_agent.models import intent
from voice_agent.models.intent import Question

YES = {
    "es": """Eh, sí, sí, adelante.|Pues sí, claro, no pasa nada.|Sí, puede guardarla, gracias.
        |Venga, vale.|Por mí no hay problema.|Sí, hombre, sin problema.|Claro, grábela.|Le doy permiso.
        |No tengo ningún inconveniente.|Dale, buenísimo.|Sí, señorita, muy amable.
        |Sí, puede grabar la llamada.|Bueno, está bien.|A mí no me molesta.|Sí, sí, tranquilo.
        |Faltaba más.""",
    "fr": """Euh, oui, oui, allez-y.|Bah oui, y a pas de souci.|Oui, vous pouvez la conserver, merci.
        |Ça ne me pose aucun problème.|Écoutez, oui, pourquoi pas.|Je vous donne mon accord.
        |Oui, bien sûr, faites.|Ça me convient parfaitement.|Pour moi c'est bon.
        |Oui, vous pouvez enregistrer l'appel.|Ça ne me dérange pas du tout.|Bon, d'accord.
        |Ouais, ouais, sans problème.|C'est oui.""",
    "it": """Ehm, sì, sì, faccia pure.|Ma sì, non c'è problema.|Sì, può conservarla, grazie.
        |Per me non ci sono problemi.|Sì, dai.|Le do il consenso.|Certo, registri pure.
        |Guardi, va benissimo.|Non mi dà fastidio.|Sì, sì, tranquillo.|Sì, si figuri.
        |Sì, può registrare la chiamata.|A me sta bene.|Assolutamente d'accordo.""",
    "pt": """Ah, sim, pode sim.|Pode gravar, sem problema nenhum.|Por mim tudo bem, obrigada.
        |Tá bom, pode guardar.|Opa, claro.|Eu autorizo sim.|Não tem problema nenhum.|Beleza, tranquilo.
        |Pode gravar a ligação sim.|Claro que pode, moça.|Uhum, pode.|Não tenho nada contra.
        |Tá autorizado.|Sim, fique à vontade.""",
    "nl": """Eh, ja hoor, doet u maar.|Ja, dat mag u gerust.|Daar heb ik geen moeite mee.
        |Ja joh, geen punt.|Van mij mag dat.|Ik geef toestemming, hoor.|Ja, u mag het gesprek opnemen.
        |Is goed, dank u.|Nou, prima hoor.|Dat vind ik helemaal niet erg.|Ja, neem maar op.
        |Wat mij betreft is dat prima.|Ja, natuurlijk mag dat.|Ga gerust je gang.""",
}
NOT_YES = {
    "es": """no la guarde|me molesta|sí me importa|tengo un problema con eso|mejor no|ni de broma
        |no le doy permiso|no puede grabar|claro que no|siempre y cuando la borren|sin mi nombre|era broma
        |supongo|lo dudo|un momento|no sé|solo esta vez|no me parece bien|si es anónimo|pero no todo
        |prefiero que no|qué remedio|no estoy de acuerdo|tengo mis dudas""",
    "fr": """ne la gardez pas|ça me dérange|ça me pose un problème|vaut mieux pas|jamais de la vie
        |je ne vous donne pas mon accord|vous ne pouvez pas enregistrer|bien sûr que non
        |à condition de l'effacer|sans mon nom|je plaisante|j'imagine|j'en doute|un instant|je sais pas
        |juste cette fois|ça ne me va pas|si c'est anonyme|mais pas tout|absolument pas|c'est non
        |j'ai un doute""",
    "it": """non la conservi|mi dà fastidio|c'è un problema|meglio di no|neanche per sogno
        |non le do il consenso|non può registrare|certo che no|a patto che la cancelliate
        |senza il mio nome|scherzavo|immagino|ne dubito|un attimo|non so|solo stavolta|non mi sta bene
        |se è anonimo|ma non tutto|assolutamente no|ho un dubbio""",
    "pt": """não grava|me incomoda|tem um problema|melhor não|nem pensar|não dou autorização
        |não pode gravar|pode gravar não|claro que não|desde que apaguem|sem o meu nome|brincadeira
        |acho que sim|duvido|um momento|sei lá|só desta vez|não tá bom|se for anônimo|mas não tudo
        |autorizo não|pode parar|tenho dúvida""",
    "nl": """niet bewaren|dat stoort me|daar heb ik moeite mee|liever niet|geen sprake van
        |ik geef geen toestemming|u mag het niet opnemen|natuurlijk niet|mits u het wist|zonder mijn naam
        |grapje|misschien|ik twijfel|momentje|weet ik niet|alleen deze keer|dat vind ik niet goed
        |als het anoniem is|maar niet alles|dat vind ik wel erg|van mij niet""",
}
each_language = pytest.mark.parametrize("language", YES)


def turns(listed):
    return [turn.strip() for turn in listed.split("|")]


def consents(turn, language):
    return intent.answer(turn, Question.CONSENT, language).answer is Answer.YES


@each_language
def test_a_yes_with_fillers_and_polite_words_is_consent(language):
    assert [turn for turn in turns(YES[language]) if not consents(turn, language)] == []


@each_language
def test_a_no_a_doubt_or_a_condition_is_no_consent_even_beside_a_yes(language):
    alone, yeses = turns(NOT_YES[language]), turns(YES[language])[::3]
    beside = [turn for yes, other in product(yeses, alone) for turn in (f"{yes} {other}", f"{other}, {yes}")]

    assert [turn for turn in (*alone, *beside) if consents(turn, language)] == []


@pytest.mark.parametrize(
    ("turn", "language"),
    [
        ("Yes, keep it.", "en"),
        ("Puede guardarla.", "es"),
        ("Vous pouvez la garder.", "fr"),
        ("La conservi pure.", "it"),
        ("Pode guardar.", "pt"),
        ("Bewaar het maar.", "nl"),
    ],
)
def test_leave_to_keep_the_call_is_no_yes_to_erasing_it(turn, language):
    assert intent.answer_to_erasing(turn, language).answer is not Answer.YES
