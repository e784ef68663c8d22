-- Erasure follows what was read out. A reading says that a session was shown something of a call or a booking, its
-- source. Triggers do the rest, so that a command, a withdrawal, retention and a restore all reach the same copies.
CREATE TABLE readings (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account_id uuid NOT NULL DEFAULT current_account(),
    session_id uuid NOT NULL,
    -- Its chat, or else the session itself.
    conversation_id uuid NOT NULL,
    -- Not a reference: a late write has to find that its source is gone.
    source_id uuid NOT NULL,
    at timestamptz NOT NULL,
    -- From the turn that asked for it, for as long as the owner may refer to it without naming it.
    since timestamptz NOT NULL,
    until timestamptz NOT NULL,
    -- The times between those two at which it was the subject. Whatever the agent writes then is taken to come from the
    -- source, since a model can retell it in any words. Anything else is judged by its words.
    spans tstzmultirange NOT NULL,
    -- The source's terms, and the single ones that the conversation has been shown. Emptied by the erasure.
    words text[] NOT NULL,
    told text[] NOT NULL,
    erased_at timestamptz,
    -- When the live session took it out of what its model is shown.
    forgotten_at timestamptz,
    UNIQUE (session_id, source_id, at),
    FOREIGN KEY (account_id, session_id) REFERENCES sessions (account_id, id) ON DELETE CASCADE
);
CREATE INDEX readings_of_conversation ON readings (conversation_id);
CREATE INDEX readings_of_source ON readings (source_id);
CALL keep_to_account('readings', 'SELECT, INSERT, UPDATE');

-- A copy is neither recalled nor learned from. `untracked` turns are older than this table.
ALTER TABLE turns ADD COLUMN is_copy boolean NOT NULL DEFAULT false, ADD COLUMN untracked boolean NOT NULL DEFAULT true;
ALTER TABLE turns ALTER COLUMN untracked SET DEFAULT false;
CREATE INDEX turns_untracked ON turns (account_id, at) WHERE untracked AND role = 'agent';

-- Code wrote its output, which is the owner's briefing.
ALTER TABLE runs ADD COLUMN briefing boolean NOT NULL DEFAULT false;

ALTER TABLE calls
    -- What the caller answered. `consent_status` moves on to `withdrawn` or `erased`, and this stays.
    ADD COLUMN consent_answer text CHECK (consent_answer IN ('granted', 'declined')),
    ADD COLUMN copies_erased_at timestamptz;
UPDATE calls SET consent_answer = CASE
    WHEN consent_status IN ('granted', 'declined') THEN consent_status
    WHEN withdrawal_method NOT IN ('owner', 'retention') THEN 'granted'
    WHEN consent_method IN ('no_clear_answer', 'not_understood', 'machine') THEN 'declined'
END
WHERE consent_at IS NOT NULL;

-- Words. Letters and their cases are spelled out, since Postgres's own idea of them depends on its locale.

CREATE FUNCTION tokens_of(said text) RETURNS SETOF text LANGUAGE sql IMMUTABLE AS $$
    SELECT regexp_split_to_table(said, '[^A-Za-z\u00c0-\u1fff\u3040-\ud7ff]+')
$$;

CREATE FUNCTION folded(said text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT lower(translate(said, 'ÀÁÂÃÄÇÈÉÊËÌÍÎÏÑÒÓÔÕÖÙÚÛÜ', 'àáâãäçèéêëìíîïñòóôõöùúûü'))
$$;

-- A telephone number counts as a word, by its last seven digits however they are grouped.
CREATE FUNCTION words_in(said text) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(
        SELECT token FROM tokens_of(folded(said)) AS token WHERE length(token) BETWEEN 3 AND 80
        UNION
        SELECT right(regexp_replace(digits[1], '[^0-9]', '', 'g'), 7)
        FROM regexp_matches(
            regexp_replace(said, '[0-9]{4}-[0-9]{2}-[0-9]{2}', ';', 'g'), '(?:[0-9][ ,.()-]{0,2}){6,}[0-9]', 'g'
        ) AS digits
    )
$$;

CREATE FUNCTION in_both(text[], text[]) RETURNS text[] LANGUAGE sql IMMUTABLE
    AS $$ SELECT ARRAY(SELECT unnest($1) INTERSECT SELECT unnest($2)) $$;

-- The next two are sets, which Postgres builds once for a plan. These words say nothing of what a call was about.
CREATE FUNCTION filler_words() RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_object_agg(word, true) FROM string_to_table(
        'erased okay yes hello bye goodbye please thanks thank sorry call calls called calling caller ring rang phone '
        'number name message messages leave left back tell told say says said ask asked let know need needs want '
        'wants would could like get got give make take come see find help pass new one two three four five six seven '
        'eight nine ten eleven twelve zero time day days week month year today tomorrow yesterday tonight morning '
        'afternoon evening night next last later soon also still well good great fine right sure much many thing '
        'something anything appointment booking owner monday tuesday wednesday thursday friday saturday sunday hallo '
        'bitte danke nein anruf anrufen rufen zurück zurückrufen rückruf nummer nachricht sagen möchte brauche termin '
        'uhr zeit tag woche heute morgen gestern abend gut guten herr frau montag dienstag mittwoch donnerstag '
        'freitag samstag sonntag hola favor gracias llamar llamada llame número nombre mensaje decir quiero necesito '
        'cita hora día días semana hoy mañana ayer tarde noche bien buenos buenas soy lunes martes miércoles jueves '
        'viernes sábado domingo bonjour oui non merci plaît appel appeler rappeler numéro nom dire voudrais besoin '
        'rendez heure heures jour semaine aujourd hui demain hier matin soir lundi mardi mercredi jeudi vendredi '
        'samedi dimanche ciao buongiorno favore grazie chiamare chiamata richiamare numero nome messaggio vorrei '
        'bisogno appuntamento ora ore giorno settimana oggi domani ieri mattina sera bene lunedì martedì mercoledì '
        'giovedì venerdì sabato domenica olá sim obrigado obrigada ligar ligue chamada mensagem recado dizer quero '
        'preciso consulta dia hoje amanhã ontem manhã noite bom boa segunda terça quarta quinta sexta feira nee graag '
        'alstublieft bedankt dank bellen bel terug terugbellen naam bericht zeggen nodig afspraak uur tijd dag '
        'vandaag gisteren ochtend middag avond goed maandag dinsdag woensdag donderdag vrijdag zaterdag zondag yeah '
        'yep yup nope hey hmm mmm umm uhm ohh ooh aah wow huh alright really just didn doesn isn wasn aren haven hasn '
        'couldn wouldn won mean means january february march april june july august september october november '
        'december machen gehen kommen geben sehen wissen gibt geht kommt immer schon mehr ganz gerne vielleicht heißt '
        'jahr haus arbeit frage problem minuten leute kinder essen wasser hacer puede puedo tiene quiere ahora aquí '
        'siempre casa trabajo cosa año vez gente problema minutos agua comida faire fait peut peux veut aller bien '
        'très tout aussi alors maintenant chose maison travail temps problème minutes eau fare fatto può posso vuole '
        'molto adesso sempre cosa lavoro anno tempo minuti acqua fazer pode posso quer muito agora aqui coisa '
        'trabalho ano água maken gaan gaat komen komt weten even heel misschien huis werk jaar vraag probleem minuten '
        'mensen',
        ' '
    ) AS word
$$;

-- These do have a subject, but any two conversations share some of them.
CREATE FUNCTION everyday_stems() RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_object_agg(coalesce((ts_lexize('english_stem', word))[1], word), true) FROM string_to_table(
        'able absolutely accept accident account ache across act action active activity actually add address adult '
        'adventure advice afraid age ago agree ahead air allow almost alone along already alright always amazing '
        'amount angry animal another anybody anymore anyone anyway anywhere apart apple area arm around arrive art '
        'article attention available avoid awesome away awful baby bad bag bake balance ball band bank bar base '
        'basically bath beach beat beautiful became become bed began begin behind believe best bet better big bike '
        'bill bird birthday bit black blood blue board boat body boil bold book bored born bother bottle bottom '
        'bought bowl box boy brain bread break breakfast breath bright brilliant bring broke broken brother brought '
        'brown build bunch burn bus business busy butter buy cake calm came camp cancel cannot car card care career '
        'carry case cat catch cause celebrate centre center certain certainly chair challenge chance change charge '
        'chat cheap check cheese chest chicken child children chocolate choice choose city class clean clear close '
        'clothes club coffee cold collect college color colour comfortable comment common community company complete '
        'computer concern confirm congrats connect consider contact continue control conversation cook cool corner '
        'correct cost count country couple course cover crazy cream create creative cross cup current currently '
        'customer cut cute dad daily dance dark date daughter deal dear decide decision deep definitely delivery '
        'describe design detail difference different difficult dinner direct discuss dish doctor dog dollar done door '
        'double doubt draw dream dress drink drive drop dry due early earlier easy easier eat effect effort egg '
        'either else email end energy enjoy enough entire especially even event ever every everybody everyone '
        'everything exactly example excellent except excited exercise expect expensive experience explore extra eye '
        'face fact fair fall family fantastic far fast father favorite favourite fear feel feet felt field fight '
        'figure fill film final finally finish fire first fish fit fix flat floor flour flower fly focus folks follow '
        'food foot forget forgot form forward found free fresh friend front fruit fry full fun funny future game '
        'garden gave general gift girl given glad glass goal going gone gonna gosh gotta grab grateful green ground '
        'group grow growth guess guy hair half hand hang happen happy happiness hard hate head health healthy hear '
        'heard heart heat heavy helpful high history hit hobby hold holiday home honest hope hospital hot hour house '
        'however huge hurt husband ice idea imagine impact important improve include incredible information inside '
        'inspire instead interest issue job join journey joy keep kept key kid kind kinda kitchen knew known lady '
        'land large late lately laugh lay lead learn least leg less lesson letter level lie life lift light line list '
        'listen little live local long longer look lose loss lost lot love low luck lucky lunch machine made mail '
        'main major man manage market married matter may maybe meal meaning meant meat medical medicine meet member '
        'memory mention met middle might milk mind mine minute miss mix mom moment money mood mostly mother motivate '
        'move movie mum music must natural nature near nearly neighbour neighbor never news nice nobody noise none '
        'noon normal note nothing notice obviously offer office often oil old older online open opportunity option '
        'order others outside oven pack page paid pain paint pan paper parent park part particular partner party '
        'passion past path pay peace people pepper perfect perhaps period person pet photo pic pick picture piece '
        'place plan plant play pleasure plenty plus point positive possible post pound power practice prefer prepare '
        'present press pretty price probably problem process product progress project proper proud provide public '
        'pull push put question quick quiet quite rain raise ran rather reach read ready real realise realize reason '
        'receive recent recipe recommend red regular relax remember remind report rest restaurant result return rice '
        'ride road rock room rough round rule run sad safe salt sat sauce save saw scared school sea season seat '
        'second seem seen self sell send sense sent serve service set several share shop short shot show shower sick '
        'side sign simple since single sister sit situation size skill skin sleep slight slow small smell smile snow '
        'social soft somebody someone sometimes somewhere son song sort sound soup space speak special spend spent '
        'sport spot spring staff stand start state stay step stick stop store story straight street strength stress '
        'strong stuck student study stuff success sudden sugar suggest summer sun super support suppose surprise '
        'sweet system table taken talk taste tea teach teacher team terrible test text think third though thought '
        'throw ticket till tiny tip tired together took top total touch tough town track train travel treat tree trip '
        'trouble true truly trust try turn twice type understand unless upset use usual value vegetable video view '
        'visit voice wait wake walk wall wanna warm wash watch water way wear weather weekend weight welcome went '
        'whatever whenever whether white whole wife win wind window wine winter wish within without woman wonder word '
        'work world worried worse worst worth write written wrong wrote yet young hundred thousand twenty thirty '
        'forty fifty fifteen',
        ' '
    ) AS word
$$;

CREATE FUNCTION is_telling(word text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN length(word) BETWEEN 3 AND 80 AND NOT filler_words() ? word AND NOT EXISTS (
        SELECT FROM unnest(
            '{english_stem,german_stem,spanish_stem,french_stem,italian_stem,portuguese_stem,dutch_stem}'::regdictionary[]
        ) AS language
        WHERE ts_lexize(language, word) = '{}'
    );
END $$;

CREATE FUNCTION is_uncommon(word text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    stem text := (ts_lexize('english_stem', word))[1];
BEGIN
    RETURN is_telling(word) AND NOT everyday_stems() ? stem AND NOT filler_words() ? stem;
END $$;

-- What a text can be known by: its numbers, its uncommon words, and names that are also common words, such as Mark.
CREATE FUNCTION terms_in(said text) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(
        SELECT word FROM unnest(words_in(said)) AS word WHERE is_uncommon(word)
        UNION
        SELECT name[1] FROM regexp_matches(said, '(?<=[a-z\u00df-\u00ff] )[A-Z][a-z]+', 'g') AS name
        WHERE NOT is_uncommon(lower(name[1])) AND NOT filler_words() ? lower(name[1])
    )
$$;

-- Each telling word with the next, by which a retelling in everyday words is known.
CREATE FUNCTION pairs_in(said text) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(
        SELECT DISTINCT pair FROM (
            SELECT word || ' ' || lead(word) OVER (ORDER BY place) AS pair
            FROM tokens_of(folded(said)) WITH ORDINALITY AS token (word, place) WHERE is_telling(word)
        ) AS pairs
        WHERE pair IS NOT NULL
    )
$$;

-- Whether so much of a text is the source's that it is no chance.
CREATE FUNCTION retells(said text, words text[], told text[]) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (pairs >= 2 AND pairs * 3 >= cardinality(own_pairs)) OR pairs >= 5
        OR (terms >= 2 AND terms * 2 >= cardinality(own_terms))
    FROM pairs_in(said) AS own_pairs, terms_in(said) AS own_terms,
        cardinality(in_both(own_pairs, words)) AS pairs, cardinality(in_both(own_terms, told)) AS terms
$$;

-- Whether an owner's turn is about a call that was read: by its terms or by asking after a caller, or else, if the
-- turn before was, by bringing up nothing new.
CREATE FUNCTION refers_back(said text, told text[], did_before boolean) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    person CONSTANT text := '\m(s?he|him|his|hers?|they|them|their|sie|ihm|ihn|ihr|(wollte|hat|ist|will|sagt|sagte) er|él|ella|'
        'elle|lui|qu.il|t.il|lei|el[ea]|del[ea]|hij|zij|ze|hem|haar)\M';
    thing CONSTANT text := '\m(it|that|this|those|these|das|es|eso|esto|ça|cela|ce|questo|quello|isso|isto|dat|dit)\M';
    calls CONSTANT text := '\m(callers?|rang|called|phoned|voicemails?|(the|that|those|first|second|third|last|other) '
        '(messages?|calls?|bookings?)|anrufer(in)?|angerufen|nachricht|llamó|mensaje|appelé|le message|chiamato|messaggio|'
        'ligou|mensagem|recado|beller|belde|gebeld|bericht)\M';
    -- They ask for more of the same.
    more CONSTANT text := '^(repeat|summar|translat|explain|rephras|short|brief|detail|exact|urgent|serious|important|sound|'
        'reply|answer|respon|draft|writ|read|spell|slow|loud|continu|else|first|second|third|other|another|problem|wrong|'
        'matter|happen|mention|remind|reason|gist|word|think|suggest|wait|english|french|german|spanish|italian|dutch|'
        'portuguese|wollte|gesagt|nochmal|wiederhol|dringend|genau|quer[íi]a|dijo|repit|voulait|veut|dit$|répét|répèt|'
        'voleva|detto|ripet|disse|wilde|zei$|herha)';
    clause text;
    own integer;
    total integer := 0;
    moves_on boolean := false;
BEGIN
    IF terms_in(said) && told OR strpos(said, '[erased]') > 0 THEN
        RETURN true;
    END IF;
    FOREACH clause IN ARRAY regexp_split_to_array(folded(said), '[.,;:!?\n]+') LOOP
        own := (SELECT count(*) FROM tokens_of(regexp_replace(clause, calls, ' ', 'g')) AS word WHERE is_telling(word) AND word !~ more);
        IF (clause ~ person AND own = 0 AND length(said) < 80) OR (clause ~ calls AND own <= 1) THEN
            RETURN true;
        END IF;
        total := total + own;
        -- "They" may as well be pancakes.
        moves_on := moves_on
            OR (own > (clause ~ thing)::integer AND regexp_replace(clause, '\m(they|them|their)\M', '', 'g') !~ person);
    END LOOP;
    RETURN did_before AND (NOT moves_on OR (total <= 3 AND folded(said) ~ person));
END $$;

CREATE FUNCTION spans_of(conversation uuid, since timestamptz, read_at timestamptz, until timestamptz, told text[])
RETURNS tstzmultirange LANGUAGE plpgsql STABLE AS $$
DECLARE
    spans tstzmultirange := tstzmultirange(tstzrange(since, greatest(since, until)));
    is_subject boolean := true;
    turn record;
BEGIN
    -- Nobody changes a run's subject.
    IF until = 'infinity' THEN
        RETURN spans;
    END IF;
    FOR turn IN
        SELECT at, text FROM turns
        WHERE session_id = ANY(with_parts(conversation)) AND role = 'user' AND at > read_at AND at < until ORDER BY at
    LOOP
        is_subject := refers_back(turn.text, told, is_subject);
        spans := CASE
            WHEN is_subject THEN spans + tstzmultirange(tstzrange(turn.at, until))
            ELSE spans - tstzmultirange(tstzrange(turn.at, until))
        END;
    END LOOP;
    RETURN spans;
END $$;

CREATE FUNCTION strings_in(value jsonb, path jsonpath DEFAULT 'strict $.**') RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT string_agg(one #>> '{}', '; ') FROM jsonb_path_query(value, path) AS one WHERE jsonb_typeof(one) = 'string'
$$;

-- A model may write any letter of its arguments as an escape, and may write something that is not JSON.
CREATE FUNCTION unescaped(arguments text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN strings_in(arguments::jsonb);
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
    RETURN arguments;
END $$;

-- Sources.

-- What the owner can know of a source before anything is read out: who it was, and what a call out was for.
CREATE FUNCTION known_of(source uuid) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT concat_ws(
        '; ', number, 'from ' || name, brief ->> 'objective', strings_in(brief -> 'facts'), brief ->> 'wording',
        (SELECT string_agg('from ' || name, '; ') FROM remembered_callers WHERE session_id = source)
    )
    FROM calls LEFT JOIN contacts ON contacts.id = contact_id WHERE session_id = source
    UNION ALL
    SELECT concat_ws('; ', number, 'from ' || name) FROM bookings WHERE id = source
$$;

-- What the inbox and a briefing show of it.
CREATE FUNCTION gist_of(source uuid) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT concat_ws(
        '; ', known_of(source),
        (SELECT concat_ws('; ', summary, strings_in(text_result)) FROM calls WHERE session_id = source),
        (SELECT string_agg(text, '; ') FROM call_messages WHERE session_id = source),
        (SELECT string_agg('from ' || strings_in(answers, '$[*].value'), '; ') FROM call_intake WHERE session_id = source),
        (SELECT strings_in(fields) FROM bookings WHERE id = source)
    )
$$;

CREATE FUNCTION words_of(source uuid) RETURNS text[] LANGUAGE sql STABLE AS $$
    SELECT terms_in(said) || pairs_in(said) FROM concat_ws(
        '; ', gist_of(source), (SELECT string_agg(text, '; ' ORDER BY at) FROM turns WHERE session_id = source AND role = 'user')
    ) AS said
$$;

-- Whether a session's model was shown the source at that moment, as far as the reading is sure of it.
CREATE FUNCTION covers(reading readings, session uuid, moment timestamptz) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT moment >= reading.since AND CASE
        WHEN reading.erased_at IS NULL THEN reading.spans @> moment
        -- Its words are no longer there to judge by, so all goes that was written with them at hand.
        WHEN session = reading.session_id THEN moment < coalesce(reading.forgotten_at, 'infinity')
        ELSE EXISTS (SELECT FROM sessions WHERE id = session AND started_at < reading.erased_at)
    END
$$;

-- Of a text that tells of several callers, the sentences that are plainly about another stay. A briefing is written by
-- code, a line to an item, so there only the source's own lines go.
CREATE FUNCTION others_part(reading readings, said text) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    is_briefing boolean := EXISTS (SELECT FROM runs WHERE session_id = reading.session_id AND briefing);
    others readings[] := ARRAY(
        SELECT other FROM readings AS other
        WHERE conversation_id = reading.conversation_id AND source_id <> reading.source_id AND erased_at IS NULL
          AND spans && reading.spans AND NOT EXISTS (
              SELECT FROM bookings
              WHERE (id, session_id) IN ((source_id, reading.source_id), (reading.source_id, source_id))
          )
    );
    piece text[];
    own text[];
    ours integer;
    theirs integer;
    kept text := '';
    is_found boolean := strpos(said, '[erased]') > 0;
BEGIN
    IF reading.erased_at IS NOT NULL OR (cardinality(others) = 0 AND NOT is_briefing) THEN
        RETURN '[erased]';
    END IF;
    FOR piece IN
        SELECT regexp_matches(
            regexp_replace(said, CASE WHEN is_briefing THEN '\n' ELSE '(?<=[^0-9][.!?]) |\n' END, E'\\&\x1f', 'g'),
            '([^\x1f]*[^\x1f\s])?(\s*)(?:\x1f|$)', 'g'
        )
    LOOP
        own := terms_in(piece[1]) || pairs_in(piece[1]);
        ours := cardinality(in_both(own, reading.words));
        theirs := (SELECT coalesce(max(cardinality(in_both(own, words))), 0) FROM unnest(others));
        IF piece[1] IS NOT NULL AND NOT (CASE
            WHEN is_briefing THEN theirs > ours OR (ours = 0 AND piece[1] !~ '"')
            ELSE theirs > 0 AND ours = 0
        END) THEN
            piece[1] := '[erased]';
            is_found := true;
        END IF;
        kept := concat(kept, piece[1], piece[2]);
    END LOOP;
    RETURN CASE WHEN is_found THEN regexp_replace(kept, '\[erased\](\s+\[erased\])+', '[erased]', 'g') ELSE '[erased]' END;
END $$;

-- A text as it is without the source: unchanged, without the terms that it has from it, or erased.
CREATE FUNCTION without_source(reading readings, session uuid, moment timestamptz, by_agent boolean, said text)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    letter CONSTANT text := '[A-Za-z\u00c0-\u1fff\u3040-\ud7ff]';
    -- Long afterwards, one word is chance, unless it is a name or the model still has the source before it.
    is_near boolean := moment < reading.until
        OR (by_agent AND session = reading.session_id AND reading.until > reading.at + interval '1 second');
    shared text[];
    token text;
BEGIN
    IF coalesce(said, '') IN ('', '[erased]') OR moment < reading.since THEN
        RETURN said;
    END IF;
    IF covers(reading, session, moment)
        AND (by_agent OR moment < least(reading.erased_at, reading.until) AND reading.erased_at IS NOT NULL)
    THEN
        RETURN others_part(reading, said);
    END IF;
    IF reading.words = '{}' THEN
        RETURN said;
    END IF;
    shared := in_both(terms_in(said), reading.told);
    IF array_to_string(shared, '') ~ '[0-9]' OR retells(said, reading.words, reading.told) THEN
        RETURN '[erased]';
    END IF;
    FOR token IN SELECT DISTINCT one FROM tokens_of(said) AS one WHERE ARRAY[one, folded(one)] && shared LOOP
        IF is_near OR token <> folded(token) THEN
            said := regexp_replace(said, format('(?<!%s)%s(?!%1$s)', letter, token), '[erased]', 'g');
        END IF;
    END LOOP;
    RETURN said;
END $$;

CREATE FUNCTION readings_of(session uuid) RETURNS SETOF readings LANGUAGE sql STABLE AS $$
    SELECT * FROM readings WHERE conversation_id = (SELECT coalesce(chat_id, id) FROM sessions WHERE id = session)
$$;

-- To read a session is to read what it has read, so no erasure has to follow a chain. A source that was erased in the
-- second before may have been read first, and is included.
CREATE FUNCTION sources_behind(shown uuid[], moment timestamptz) RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT one FROM unnest(shown) AS one
    WHERE NOT EXISTS (SELECT FROM sessions WHERE id = one) OR EXISTS (
        SELECT FROM calls
        WHERE session_id = one AND (consent_status <> 'erased' OR copies_erased_at > moment - interval '1 second')
    )
    UNION
    SELECT source_id FROM unnest(shown) AS one, readings_of(one) AS reading
    WHERE coalesce(erased_at > moment - interval '1 second', true) AND (
        reading.session_id = one OR EXISTS (
            SELECT FROM turns
            WHERE session_id = one AND is_copy
              AND (erased_at IS NOT NULL OR without_source(reading, one, turns.at, role = 'agent', text) <> text)
        )
    )
$$;

CREATE FUNCTION complete_reading() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    reader sessions;
    source calls;
    asked timestamptz;
    latest turns;
BEGIN
    SELECT * INTO reader FROM sessions WHERE (account_id, id) = (NEW.account_id, NEW.session_id);
    NEW.conversation_id := coalesce(reader.chat_id, NEW.session_id);
    -- A tool that needed approval began before its read-back and the owner's yes.
    asked := least(NEW.at, (SELECT min(at) FROM tool_events WHERE session_id = reader.id AND status = 'running'));
    IF reader.channel IN ('owner_voice', 'owner_text', 'owner_phone') THEN
        -- What the agent announces unasked has nothing to do with the exchange before it.
        SELECT * INTO latest FROM turns
        WHERE session_id = reader.id AND (at < asked OR at = asked AND role = 'user') ORDER BY at DESC LIMIT 1;
        IF latest.role = 'user' OR EXISTS (SELECT FROM tool_events WHERE session_id = reader.id AND at >= latest.at) THEN
            NEW.since := (SELECT max(at) FROM turns WHERE session_id = reader.id AND role = 'user' AND at <= asked);
        END IF;
        NEW.since := coalesce(NEW.since, asked);
        NEW.until := coalesce(NEW.until, NEW.at + interval '10 minutes');
    ELSE
        NEW.since := reader.created_at - interval '1 minute';
        NEW.until := 'infinity';
    END IF;
    -- The locks make an erasure wait for this row, and so find it.
    SELECT * INTO source FROM calls WHERE (account_id, session_id) = (NEW.account_id, NEW.source_id) FOR SHARE;
    IF NOT FOUND THEN
        PERFORM FROM bookings WHERE (account_id, id) = (NEW.account_id, NEW.source_id) FOR KEY SHARE;
    END IF;
    -- A confirmed message outlives a withdrawal, and may be read out after it.
    IF NOT FOUND OR source.copies_erased_at > NEW.at - interval '1 second'
        OR (source.consent_status = 'erased' AND source.copies_erased_at IS NOT NULL)
    THEN
        NEW.erased_at := greatest(clock_timestamp(), NEW.at);
        NEW.words := '{}';
        NEW.told := '{}';
    ELSE
        NEW.words := words_of(NEW.source_id);
        NEW.told := terms_in(CASE WHEN NEW.until > NEW.at THEN gist_of(NEW.source_id) ELSE known_of(NEW.source_id) END);
    END IF;
    NEW.spans := spans_of(NEW.conversation_id, NEW.since, NEW.at, NEW.until, NEW.told);
    RETURN NEW;
END $$;
CREATE TRIGGER complete BEFORE INSERT ON readings FOR EACH ROW EXECUTE FUNCTION complete_reading();

-- Erasing.

-- Of an erased call, only the kinds of result that were asked for stay, and only while their values do.
CREATE FUNCTION erased_brief(brief jsonb, with_fields boolean) RETURNS jsonb LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT jsonb_build_object(
        'objective', '[erased]', 'facts', '[]'::jsonb,
        'fields', CASE WHEN with_fields THEN coalesce(brief -> 'fields', '[]') ELSE '[]' END,
        'wording', CASE WHEN brief ->> 'wording' IS NOT NULL THEN '[erased]' END
    )
$$;

-- For what cannot lose a word and stay.
CREATE FUNCTION draws_on(reading readings, said text) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN terms_in(said) && reading.told OR retells(said, reading.words, reading.told);

-- The moment by which a run's replies are judged: that of the first one on the source, or else its end.
CREATE FUNCTION replied_at(reading readings, run runs) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN run.kind <> 'chat' THEN greatest(run.started_at, reading.since) ELSE coalesce(
        (
            SELECT min(at) FROM turns
            WHERE session_id = run.session_id AND role = 'agent' AND covers(reading, session_id, at)
              AND at BETWEEN run.created_at AND coalesce(run.ended_at, 'infinity')
        ),
        CASE WHEN reading.at BETWEEN run.created_at AND coalesce(run.ended_at, 'infinity') THEN reading.at END,
        greatest(coalesce(run.ended_at, now()), reading.since)
    ) END
$$;

CREATE PROCEDURE erase_reading(reading readings) LANGUAGE plpgsql AS $$
DECLARE
    -- With the attempts that died, which have left their chat.
    parts uuid[] := with_parts(reading.conversation_id) || ARRAY(
        SELECT run_events.session_id FROM runs JOIN run_events ON run_id = runs.id
        WHERE chat_id = reading.conversation_id AND run_events.session_id IS NOT NULL AND attempts > 1
    );
    doomed uuid[];
BEGIN
    -- What was written before the reading was noted has not been counted yet.
    reading.told := reading.told || in_both(reading.words, terms_in((
        SELECT string_agg(text, '; ') FROM turns
        WHERE session_id = ANY(parts) AND role = 'agent' AND covers(reading, session_id, at)
    )));
    WITH changed AS (
        UPDATE turns
        SET text = without_source(reading, session_id, at, role = 'agent', text), is_copy = true, sources = '[]'
        WHERE session_id = ANY(parts) AND at >= reading.since
          AND without_source(reading, session_id, at, role = 'agent', text) <> text
        RETURNING session_id, id
    )
    DELETE FROM passages WHERE (session_id, turn_id) IN (TABLE changed);
    UPDATE tool_events
    SET arguments = CASE WHEN arguments IS NOT NULL THEN '[erased]' END,
        result = CASE WHEN result IS NOT NULL THEN '[erased]' END,
        tool = CASE reason WHEN 'there is no such tool' THEN '' ELSE tool END
    WHERE session_id = ANY(parts) AND at >= reading.since
      AND (covers(reading, session_id, at) OR draws_on(reading, concat_ws('; ', unescaped(arguments), result)));
    UPDATE session_errors SET message = '[erased]'
    WHERE session_id = ANY(parts) AND without_source(reading, session_id, at, true, message) <> message;
    -- Their times are by Postgres's clock, and the reading's by a worker's.
    DELETE FROM approvals
    WHERE session_id = ANY(parts) AND created_at >= reading.since - interval '1 hour'
      AND (covers(reading, session_id, created_at) OR draws_on(reading, unescaped(arguments)));
    UPDATE notices SET text = '[erased]'
    WHERE account_id = reading.account_id AND session_id = ANY(parts)
      AND without_source(reading, session_id, created_at, true, text) <> text;

    -- A run has its own copies of its first turn and of its replies.
    UPDATE runs
    SET brief = CASE kind
            WHEN 'chat' THEN without_source(reading, session_id, greatest(created_at, reading.since), false, brief)
            WHEN 'subagent' THEN '[erased]'
            ELSE brief
        END,
        output = without_source(reading, session_id, replied_at(reading, runs), true, output),
        error = without_source(reading, session_id, replied_at(reading, runs), true, error),
        question = without_source(reading, session_id, replied_at(reading, runs), true, question),
        reply = without_source(reading, session_id, replied_at(reading, runs), false, reply)
    WHERE (chat_id = reading.conversation_id OR session_id = reading.session_id)
      AND (session_id = reading.session_id OR coalesce(ended_at, 'infinity') >= reading.since);
    UPDATE runs
    SET brief = '[erased]', status = CASE status WHEN 'queued' THEN 'cancelled' ELSE status END,
        ended_at = CASE status WHEN 'queued' THEN now() ELSE ended_at END
    WHERE parent_session_id = ANY(parts) AND without_source(reading, parent_session_id, created_at, true, brief) <> brief;

    -- A call that passed it on, such as a briefing.
    UPDATE calls SET brief = erased_brief(brief, true), summary = NULL, text_result = NULL
    WHERE session_id = reading.session_id;
    UPDATE policy_snapshots SET prompt = '[erased]'
    WHERE session_id = reading.session_id
      AND (retells(prompt, reading.words, reading.told) OR EXISTS (SELECT FROM calls WHERE session_id = reading.session_id));

    doomed := ARRAY(
        SELECT id FROM proposals
        WHERE account_id = reading.account_id AND (sources && parts OR session_id = ANY(parts))
          AND created_at >= reading.since
          AND draws_on(reading, concat_ws('; ', content ->> 'text', strings_in(evidence, '$[*].text'), rationale))
    );
    CALL withdraw_proposals(doomed, 'its source was erased');
    doomed := ARRAY(
        SELECT unnest(sources) FROM document_revisions
        WHERE sources && parts AND at >= reading.since AND draws_on(reading, new_line)
        INTERSECT SELECT unnest(parts)
    );
    CALL withdraw_reflections(doomed);
    UPDATE runs SET output = '[erased]' WHERE dry_run AND about_id = ANY(parts) AND draws_on(reading, output);

    UPDATE readings SET words = '{}', told = '{}', erased_at = coalesce(erased_at, clock_timestamp())
    WHERE id = reading.id;
END $$;

CREATE PROCEDURE erase_readings(account uuid, source uuid) LANGUAGE plpgsql AS $$
DECLARE
    reading readings;
BEGIN
    -- The latest first, or an earlier one would erase the reply that tells which words a later one brought up.
    FOR reading IN
        SELECT * FROM readings WHERE account_id = account AND source_id = source AND erased_at IS NULL
        ORDER BY at DESC FOR UPDATE
    LOOP
        CALL erase_reading(reading);
    END LOOP;
END $$;

-- Replies from before there were readings are found by their words: one term will do after a tool that reads of calls,
-- and elsewhere it takes a retelling. Nothing was read of a source after it had `ended`.
CREATE PROCEDURE find_readings(account uuid, source uuid, began timestamptz, ended timestamptz DEFAULT 'infinity')
LANGUAGE plpgsql AS $$
DECLARE
    words text[];
    gist text[];
    known text[];
BEGIN
    IF NOT EXISTS (SELECT FROM turns WHERE account_id = account AND untracked AND role = 'agent' AND at >= began) THEN
        RETURN;
    END IF;
    words := words_of(source);
    known := terms_in(known_of(source));
    -- The owner has a contact's name and number from elsewhere too.
    gist := ARRAY(SELECT unnest(terms_in(gist_of(source))) EXCEPT SELECT unnest(known));
    INSERT INTO readings (account_id, session_id, source_id, at, until)
    SELECT account, session_id, source, turns.at, CASE WHEN NOT is_copy THEN turns.at + interval '1 millisecond' END
    FROM turns JOIN sessions ON sessions.id = session_id
    WHERE turns.account_id = account AND untracked AND role = 'agent' AND turns.at BETWEEN began AND ended
      AND imported_as IS NULL AND channel NOT IN ('phone', 'phone_verified') AND session_id <> source AND CASE
          WHEN is_copy THEN terms_in(text) && (gist || known) OR pairs_in(text) && words
          -- The cheap test first: this reads every old reply.
          WHEN words_in(text) && string_to_array(array_to_string(words, ' '), ' ') THEN
              retells(text, ARRAY(SELECT unnest(words) EXCEPT SELECT unnest(pairs_in(known_of(source)))), gist)
      END
    ON CONFLICT DO NOTHING;
END $$;

-- The copies that no reading leads to. This has to run before the call loses its words, which say where they are.
CREATE PROCEDURE find_call_copies(gone calls) LANGUAGE plpgsql AS $$
DECLARE
    began timestamptz := (SELECT created_at FROM sessions WHERE id = gone.session_id);
    purpose text := coalesce(gone.brief ->> 'wording', gone.brief ->> 'objective');
    -- A confirmed message outlives a withdrawal, so only an erasure is an end.
    ended timestamptz := coalesce(CASE WHEN gone.withdrawal_method IN ('owner', 'retention') THEN gone.withdrawn_at END, 'infinity');
    run runs;
BEGIN
    CALL find_readings(gone.account_id, gone.session_id, began, ended);
    IF purpose IS NOT NULL THEN
        SELECT * INTO run FROM runs WHERE account_id = gone.account_id AND kind = 'call'
          AND id = substring(gone.request_key FROM '^run ([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$')::uuid;
        -- The request for it, which was made before the call had an id. It cannot be told from an identical one.
        INSERT INTO readings (account_id, session_id, source_id, at, until)
        SELECT account_id, session_id, gone.session_id, at, coalesce(ended_at, at) + interval '1 minute' FROM tool_events
        WHERE account_id = gone.account_id AND tool IN ('place_call', 'schedule_call') AND at <= began + interval '1 minute'
          AND at >= coalesce((SELECT created_at FROM schedules WHERE id = run.schedule_id), began) - interval '1 day'
          AND strpos(unescaped(arguments), purpose) > 0
        ON CONFLICT DO NOTHING;
        UPDATE runs SET brief = '[erased]', output = CASE output WHEN '' THEN '' ELSE '[erased]' END WHERE id = run.id;
        UPDATE notices SET text = '[erased]'
        WHERE account_id = gone.account_id AND kind = 'run_result' AND subject = run.id::text;
        -- One that is still to ring needs its words.
        UPDATE schedules SET brief = '[erased]', call = call - 'variables'
        WHERE id = run.schedule_id AND next_at IS NULL AND brief = purpose;
    END IF;
END $$;

REVOKE ALL ON PROCEDURE erase_reading, erase_readings, find_readings, find_call_copies FROM PUBLIC;

CREATE FUNCTION call_follows_consent() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    NEW.consent_answer := coalesce(OLD.consent_answer, CASE
        WHEN NEW.consent_status IN ('granted', 'declined') THEN NEW.consent_status
        WHEN NEW.consent_status = 'withdrawn' THEN 'granted'
    END);
    IF NEW.consent_status IN ('withdrawn', 'erased') THEN
        IF OLD.copies_erased_at IS NULL THEN
            CALL find_call_copies(OLD);
        END IF;
        NEW.brief := erased_brief(NEW.brief, NEW.consent_status = 'withdrawn');
        NEW.copies_erased_at := clock_timestamp();
    END IF;
    RETURN NEW;
END $$;
-- Triggers fire in the order of their names, and `consent` deletes the words.
CREATE TRIGGER before_consent BEFORE UPDATE ON calls FOR EACH ROW WHEN (NEW.consent_status <> OLD.consent_status)
    EXECUTE FUNCTION call_follows_consent();

-- Afterwards, since a reader may be another call of the same statement.
CREATE FUNCTION copies_follow_consent() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    CALL erase_readings(NEW.account_id, NEW.session_id);
    UPDATE policy_snapshots SET prompt = '[erased]' WHERE session_id = NEW.session_id;
    -- A list's objective is that of all its calls, and goes with the last of them.
    UPDATE call_lists SET brief = erased_brief(brief, true)
    WHERE id IN (SELECT list_id FROM call_list_entries WHERE session_id = NEW.session_id) AND NOT EXISTS (
        SELECT FROM call_list_entries AS entry LEFT JOIN calls USING (session_id)
        WHERE list_id = call_lists.id AND (entry.state <> 'done' OR consent_status NOT IN ('withdrawn', 'erased'))
    );
    RETURN NULL;
END $$;
CREATE TRIGGER copies_follow_consent AFTER UPDATE ON calls FOR EACH ROW
    WHEN (NEW.consent_status <> OLD.consent_status AND NEW.consent_status IN ('withdrawn', 'erased'))
    EXECUTE FUNCTION copies_follow_consent();

CREATE FUNCTION copies_follow_booking() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF EXISTS (SELECT FROM accounts WHERE id = OLD.account_id) THEN
        CALL find_readings(OLD.account_id, OLD.id, OLD.created_at);
        CALL erase_readings(OLD.account_id, OLD.id);
    END IF;
    RETURN OLD;
END $$;
CREATE TRIGGER copies BEFORE DELETE ON bookings FOR EACH ROW WHEN (NOT OLD.is_test)
    EXECUTE FUNCTION copies_follow_booking();

-- What is written after a reading: by a session that is still live, or from a spool.

CREATE FUNCTION follow_reading() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF NEW.erased_at IS NOT NULL THEN
        CALL erase_reading(NEW);
    ELSE
        UPDATE turns SET is_copy = true
        WHERE session_id = NEW.session_id AND NOT is_copy AND NOT untracked
          AND without_source(NEW, session_id, at, role = 'agent', text) <> text;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER follow AFTER INSERT ON readings FOR EACH ROW EXECUTE FUNCTION follow_reading();

CREATE FUNCTION track_turn() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    conversation uuid := (SELECT coalesce(chat_id, id) FROM sessions WHERE id = NEW.session_id);
    reading readings;
    said text := NEW.text;
    own text[];
BEGIN
    -- The lock makes an erasure wait for this row, and so find it.
    FOR reading IN SELECT * FROM readings WHERE conversation_id = conversation ORDER BY at DESC FOR NO KEY UPDATE LOOP
        own := coalesce(own, terms_in(said) || pairs_in(said));
        CONTINUE WHEN NOT (covers(reading, NEW.session_id, NEW.at) OR own && reading.words)
            OR without_source(reading, NEW.session_id, NEW.at, NEW.role = 'agent', said) = said;
        NEW.is_copy := true;
        IF reading.erased_at IS NOT NULL THEN
            NEW.text := '[erased]';
        ELSIF NEW.role = 'agent' AND NOT reading.told @> in_both(terms_in(said), reading.words) THEN
            UPDATE readings SET told = in_both(told || terms_in(said), words) WHERE id = reading.id;
        END IF;
    END LOOP;
    RETURN NEW;
END $$;
CREATE TRIGGER copies BEFORE INSERT ON turns FOR EACH ROW WHEN (NEW.speaker IS NULL) EXECUTE FUNCTION track_turn();

CREATE FUNCTION follow_subject() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE readings SET spans = spans_of(conversation_id, since, at, until, told)
    WHERE conversation_id = (SELECT coalesce(chat_id, id) FROM sessions WHERE id = NEW.session_id)
      AND erased_at IS NULL AND NEW.at > at AND NEW.at < until;
    RETURN NULL;
END $$;
CREATE TRIGGER subject AFTER INSERT ON turns FOR EACH ROW WHEN (NEW.speaker IS NULL AND NEW.role = 'user')
    EXECUTE FUNCTION follow_subject();

-- Whether what a session writes at that moment may come from something that is erased.
CREATE FUNCTION draws_on_erased(session uuid, moment timestamptz) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM readings_of(session) AS reading WHERE erased_at IS NOT NULL AND covers(reading, session, moment))
$$;

-- Its arguments: the column with the row's time, and those that hold words.
CREATE FUNCTION erase_late_copy() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    written jsonb;
BEGIN
    PERFORM FROM readings
    WHERE conversation_id = (SELECT coalesce(chat_id, id) FROM sessions WHERE id = NEW.session_id)
    ORDER BY at DESC FOR SHARE;
    IF NOT FOUND THEN
        RETURN NEW;
    END IF;
    written := to_jsonb(NEW);
    IF NOT draws_on_erased(NEW.session_id, (written ->> TG_ARGV[0])::timestamptz) THEN
        RETURN NEW;
    END IF;
    IF TG_TABLE_NAME = 'approvals' THEN
        -- The owner must not approve what they cannot read.
        NEW.status := 'cancelled';
    END IF;
    RETURN jsonb_populate_record(NEW, (
        SELECT coalesce(jsonb_object_agg(name, '[erased]'::text), '{}') FROM unnest(TG_ARGV[1:]) AS name
        WHERE written ->> name <> ''
    ));
END $$;
CREATE TRIGGER copies BEFORE INSERT ON tool_events FOR EACH ROW EXECUTE FUNCTION erase_late_copy('at', 'arguments', 'result');
CREATE TRIGGER copies BEFORE INSERT ON session_errors FOR EACH ROW EXECUTE FUNCTION erase_late_copy('at', 'message');
CREATE TRIGGER copies BEFORE INSERT ON approvals FOR EACH ROW EXECUTE FUNCTION erase_late_copy('created_at', 'arguments');
CREATE TRIGGER copies BEFORE INSERT ON notices FOR EACH ROW WHEN (NEW.session_id IS NOT NULL)
    EXECUTE FUNCTION erase_late_copy('created_at', 'text');

CREATE FUNCTION erase_late_prompt() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    own calls;
BEGIN
    SELECT * INTO own FROM calls WHERE session_id = NEW.session_id FOR SHARE;
    IF FOUND AND (own.copies_erased_at IS NOT NULL OR draws_on_erased(NEW.session_id, NEW.at)) THEN
        NEW.prompt := '[erased]';
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER copies BEFORE INSERT ON policy_snapshots FOR EACH ROW EXECUTE FUNCTION erase_late_prompt();

CREATE FUNCTION erase_late_summary() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF EXISTS (SELECT FROM readings WHERE session_id = NEW.session_id AND erased_at IS NOT NULL) THEN
        NEW.summary := NULL;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER copies BEFORE UPDATE OF summary ON calls FOR EACH ROW WHEN (NEW.summary IS NOT NULL)
    EXECUTE FUNCTION erase_late_summary();

-- A run's output gathers all its replies, so it stays erased when the model has forgotten.
CREATE FUNCTION erase_late_output() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        IF draws_on_erased(NEW.parent_session_id, NEW.created_at) THEN
            NEW.brief := '[erased]';
        END IF;
    ELSIF EXISTS (
        SELECT FROM readings_of(NEW.session_id)
        WHERE erased_at IS NOT NULL AND (session_id = NEW.session_id OR erased_at > NEW.started_at)
    ) THEN
        NEW.output := CASE NEW.output WHEN '' THEN '' ELSE '[erased]' END;
        NEW.error := CASE WHEN NEW.error IS NOT NULL THEN '[erased]' END;
        NEW.question := CASE WHEN NEW.question IS NOT NULL THEN '[erased]' END;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER copies BEFORE UPDATE OF output, error, question ON runs FOR EACH ROW WHEN (OLD.status = 'running')
    EXECUTE FUNCTION erase_late_output();
CREATE TRIGGER copied_brief BEFORE INSERT ON runs FOR EACH ROW WHEN (NEW.parent_session_id IS NOT NULL)
    EXECUTE FUNCTION erase_late_output();

-- Readings that no tool makes.

CREATE FUNCTION read_by_subagent() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO readings (account_id, session_id, source_id, at)
    SELECT DISTINCT NEW.account_id, NEW.session_id, source_id, now() FROM readings_of(NEW.parent_session_id) AS reading
    WHERE erased_at IS NULL AND without_source(reading, NEW.parent_session_id, NEW.created_at, true, NEW.brief) <> NEW.brief;
    RETURN NULL;
END $$;
CREATE TRIGGER reading AFTER UPDATE OF session_id ON runs FOR EACH ROW
    WHEN (NEW.parent_session_id IS NOT NULL AND NEW.session_id IS DISTINCT FROM OLD.session_id)
    EXECUTE FUNCTION read_by_subagent();

-- A chat's model is shown its notices. One about a call only says who rang, so replies to it are judged by their words.
CREATE FUNCTION read_in_chat() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO readings (account_id, session_id, source_id, at, until)
    SELECT NEW.account_id, NEW.chat_id, source_id, clock_timestamp(), CASE source_id WHEN NEW.session_id THEN now() END
    FROM sources_behind(ARRAY[NEW.session_id], 'infinity') AS source_id;
    UPDATE readings SET told = in_both(told || terms_in(NEW.text), words)
    WHERE session_id = NEW.chat_id AND at >= now();
    RETURN NULL;
END $$;
CREATE TRIGGER reading AFTER UPDATE OF chat_id ON notices FOR EACH ROW
    WHEN (NEW.chat_id IS NOT NULL AND OLD.chat_id IS NULL AND NEW.session_id IS NOT NULL)
    EXECUTE FUNCTION read_in_chat();

-- Nothing is learned from a copy, and so reflection does not get to read calls through one.

CREATE OR REPLACE VIEW evidence WITH (security_invoker) AS
SELECT records.*, coalesce(chat_id, session_id) AS conversation_id, consolidated_to
FROM (SELECT * FROM history_events JOIN history_sessions USING (account_id, session_id)) AS records
JOIN sessions ON sessions.id = session_id
WHERE (speech_kept OR category <> 'transcript') AND redacted_at IS NULL AND sessions.channel <> 'reflection'
  AND (category <> 'transcript' OR NOT EXISTS (
      SELECT FROM turns WHERE turns.session_id = records.session_id AND turns.id = records.id AND is_copy
  ));

CREATE OR REPLACE VIEW unconsolidated WITH (security_invoker) AS
SELECT sessions.account_id, agent_id, sessions.id AS session_id, coalesce(chat_id, sessions.id) AS conversation_id,
       ended_at, channel IN ('phone', 'phone_verified') AS is_call
FROM agents JOIN sessions ON agent_id = agents.id
WHERE status = 'ended' AND imported_as IS NULL
  AND started_at > now() - make_interval(days => least(retention_days, 31))
  AND (channel IN ('owner_voice', 'owner_text') OR (consolidates_calls AND channel IN ('phone', 'phone_verified')))
  AND EXISTS (
      SELECT FROM turns
      WHERE session_id = sessions.id AND role = 'user' AND NOT is_copy AND at > coalesce(consolidated_to, '-infinity')
  );

-- What is there already: replies that followed a tool which reads of calls leave recall, and calls that were erased
-- lose what they had kept.

WITH used AS MATERIALIZED (
    SELECT with_parts(conversation) AS parts, spans_of(conversation, at, at, at + interval '10 minutes', '{}') AS spans
    FROM tool_events JOIN sessions ON sessions.id = session_id, coalesce(chat_id, sessions.id) AS conversation
    WHERE tool_events.status = 'ok' AND (
        tool IN ('read_messages', 'list_bookings') OR (tool IN ('search_agent_history', 'read_agent_history') AND result ~ 'phone')
    )
)
UPDATE turns SET is_copy = true FROM used, unnest(parts) AS part WHERE session_id = part AND role = 'agent' AND spans @> at;
DELETE FROM passages USING turns WHERE (turns.session_id, turns.id) = (passages.session_id, turn_id) AND is_copy;

DO $$
DECLARE
    one calls;
BEGIN
    FOR one IN SELECT * FROM calls WHERE consent_status IN ('withdrawn', 'erased') LOOP
        CALL find_call_copies(one);
        CALL erase_readings(one.account_id, one.session_id);
        UPDATE policy_snapshots SET prompt = '[erased]' WHERE session_id = one.session_id;
        UPDATE calls SET brief = erased_brief(brief, consent_status = 'withdrawn'), copies_erased_at = now()
        WHERE session_id = one.session_id;
    END LOOP;
END $$;
