"""Realistic data for Knowledge."""

from knowledge import contacts, memories, plans, reference_documents, runs, skills
from knowledge.files.passages import Contents, Passage
from knowledge.learning import consolidation
from knowledge.reference_documents import Origin, ReadOptions
from policy.channels import Audience
from policy.plans import Change, Priority
from tests.rig.console import HOSTILE
from tests.rig.learning import Learner
from voice_agent.services import skills as skill_service
from voice_agent.services.skills import Changes

BINS = "1. Ask which week it is.\n2. Say which bin goes out: green in even weeks, else black.\n3. Offer a reminder."


async def populate(console):
    """Returns a value for each path parameter that it made something for, and the pages to look at."""
    async with console.scope() as scope:
        parcels = await _memories(scope, console.agent)
        skill = await _skills(scope, console.agent, console.settings)
        plan = await _plans(scope, console.agent)
        document = await _documents(scope, console.agent)
    improvement = await _improvements(Learner(console), parcels)
    made = {"memory_id": parcels.id, "improvement_id": improvement.id, "plan_number": plan.number}
    tabs = (
        "memories",
        "documents",
        "questions",
        "skills",
        "plans",
        "improvements",
        "consolidation",
        "recall",
    )
    inner = (
        f"skills/read/{skill.slug}",
        "skills/examples",
        f"documents/{document.id}",
        f"plans/{plan.number}",
        f"memories?memory={parcels.id}",
    )
    return (
        made | {"skill_slug": skill.slug, "skill_rule": "preload", "document_id": document.id},
        [f"/knowledge/{page}" for page in (*tabs, *inner, f"improvements/{improvement.id}")],
    )


async def _memories(scope, agent):
    neighbour = await contacts.create(scope, "Marguerite Okafor", [])
    for text, details in (
        (f"The note on the door said {HOSTILE}", {"source": "import"}),
        ("Give temperatures in Celsius.", {"kind": "instruction", "category": "rules"}),
        ("I like short answers in the morning.", {"kind": "preference", "category": "user"}),
        ("My sister Priya lives in Leeds.", {"kind": "relationship", "shared": True}),
        ("I take an antihistamine from April to June.", {"sensitivity": "sensitive"}),
        ("The side gate's code is 4711.", {"audience": "verified", "contacts": [neighbour]}),
        ("The kitchen is being refitted in March.", {"kind": "project", "status": "proposed"}),
    ):
        await memories.add(scope, agent, text, **details)
    dentist = await memories.add(scope, agent, "My dentist is Dr Lindqvist.")
    await memories.correct(scope, agent, dentist, "My dentist is Dr Amari, on Mill Lane.")
    return await memories.add(scope, agent, "Parcels can be left in the porch.", audience="anyone")


async def _documents(scope, agent):
    hours = Contents(title="Our hours", format="site", passages=[Passage(text="We close at six.")])
    site = await reference_documents.put(scope, agent.id, Origin.URL, "https://salon.test/", hours)
    await reference_documents.set_options(scope, site, ReadOptions(page_limit=50))
    await reference_documents.set_problem(scope, site, "https://salon.test/ answers with 503.")
    passages = [
        Passage(text="Service: Haircut; Duration: 30 min; Price: £25", topic="Prices > Cuts", place="page 1"),
        Passage(text="Yes, behind the shop.", question="Is there parking?", place="page 2"),
        Passage(text=HOSTILE, topic=HOSTILE),
    ]
    prices = Contents(
        title="Price list", format="pdf", passages=passages, warnings=["Scanned pages are left out: 3."]
    )
    return await reference_documents.put(
        scope, agent.id, Origin.UPLOAD, "prices.pdf", prices, audience=Audience.ANYONE
    )


async def _skills(scope, agent, settings):
    booking = Changes(
        description="Book a table, when asked to eat out.", body=HOSTILE, status=skills.Status.DRAFT
    )
    await skill_service.add(scope, agent, settings, "Booking a table", booking)
    bins = Changes(
        description="Which bin goes out, and when. Use it on Monday evenings.", body=BINS, category="Home"
    )
    skill = await skill_service.add(scope, agent, settings, "Bin day", bins)
    await skills.add_rules(scope, agent, skills.Rule.PRELOAD, [skill.slug])
    return skill


async def _plans(scope, agent):
    await plans.add(scope, agent.id, "Renew the passports", steps=["Get photos taken", "Send the forms"])
    plan = await plans.add(
        scope,
        agent.id,
        "Get the boiler serviced before the frost",
        steps=["Find last year's invoice", "Ring Hartley Heating", "Be at home for the visit"],
        criteria=["The engineer has been", "The certificate is filed"],
        priority=Priority.HIGH,
    )
    await plans.change(scope, agent.id, plan.number, Change(step=1, status="completed"))
    return await plans.change(
        scope, agent.id, plan.number, Change(step=2, status="blocked", note="Closed until Monday")
    )


async def _improvements(learner, parcels):
    await learner.learned("I prefer aisle seats.", memory_kind="preference")
    await learner.automatic(False)
    shopping = await learner.heard("For the weekly shop, check the fridge list and then order from Greenway.")
    await learner.submit(
        shopping,
        kind="skill",
        name="Weekly shop",
        description="Order the week's groceries.",
        text="Check the fridge list.\nOrder from Greenway.",
        confidence=0.7,
    )
    tea = await learner.heard("By the way, I only drink green tea after lunch.")
    await learner.submit(
        tea, text="I only drink green tea after lunch.", confidence=0.9, reason="A lasting habit."
    )
    moved = await learner.heard("Parcels should go in the shed now, the porch leaks.")
    async with learner.scope() as scope:
        run = await consolidation.start(scope, learner.agent, tea, 120)
        _, session = await runs.claim(scope, run.id)
        await runs.finish(scope, session.id, runs.Status.SUCCEEDED, "Nothing was worth proposing.", None)
        await scope.connection.execute(
            "UPDATE sessions SET status = 'ended', end_reason = 'hung_up', ended_at = now() WHERE id = $1",
            session.id,
        )
    return await learner.submit(
        moved,
        kind="revision",
        target=str(parcels.id),
        text="Parcels can be left in the shed.",
        confidence=0.85,
        reason="The owner said that the porch leaks.",
    )
