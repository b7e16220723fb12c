//! Every typed call, against the real engine: a wrong argument or reply shape fails here.

use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use troupe_core::calls::{self, NewTask, Store};
use troupe_core::settings::{
    Companion, Gate, Handoff, Member, Rule, Settings, Stage, Switching, Team, TurnMode, Turns,
};
use troupe_core::view::{DeliverableKind, HandoffStatus, RunStatus, TaskStatus};
use troupe_core::{CheckOutcome, Config, Effect, Message, NoFiles, Origin, SaidOutcome, Turn};
use troupe_runtime::{Error, Service, Simulation, maintenance};

type Outcome = Result<(), Error>;

fn dev() -> Team {
    let team = Team::led_by("pm", "Builds").member("pm", Member::new("Plans"));
    team.member("web", Member::new("Front end").skills(["css"])).member("api", Member::new("Back end"))
}

fn settings(team: Team) -> Settings {
    Settings::default().team("dev", team)
}

fn simulate(settings: &Settings) -> Simulation {
    Simulation::open(settings.build().unwrap(), None).unwrap()
}

/// With web and api at work, on t0001 and t0002.
fn working(team: Team) -> (Simulation, Origin, Origin) {
    let mut sim = simulate(&settings(team));
    let plan = ["web", "api"].map(|member| NewTask::new("Work").assign_to(member));
    sim.call(calls::start_run(&sim.requester(), "dev", "Goal").tasks(plan)).unwrap();
    let [web, api] = ["dev/web", "dev/api"].map(|member| sim.turn(member).unwrap().origin);
    (sim, web, api)
}

#[test]
fn a_plan_is_routed_ordered_worked_and_summed_up() -> Outcome {
    let mut sim = simulate(&settings(dev()));
    let run = sim.start("dev", "Goal")?;
    let pm = sim.turn("dev/pm")?.origin;
    let plan = [
        NewTask::new("Style").name("s").skills(["css"]),
        NewTask::new("Serve").assign_to("web").after(["s"]),
    ];
    let created = sim.call(calls::create_tasks(&pm, plan).run(&run))?;
    let states = Vec::from_iter(created.tasks.iter().map(|task| (task.assignee.as_str(), task.status)));
    assert_eq!(
        (created.count, states),
        (2, vec![("web", TaskStatus::Working), ("web", TaskStatus::Blocked)])
    );
    assert_eq!(sim.call(calls::update_task(&pm, "t0002").assign_to("api"))?.assignee, "api");
    sim.end_turn("dev/pm")?;

    let web = sim.turn("dev/web")?.origin;
    let done = calls::complete_task(&web, "t0001", "Styled").learning("Grids beat floats");
    sim.call(
        done.deliverable(DeliverableKind::Url, "https://example.com")
            .deliverable(DeliverableKind::Artifact, "A logo"),
    )?;
    let task = sim.call(calls::task("t0001"))?;
    assert_eq!(
        Vec::from_iter(task.deliverables.iter().map(|it| &it.location)),
        ["https://example.com", "A logo"]
    );
    assert!(
        sim.call(calls::activity(&run))?.entries.iter().any(|entry| entry.description == "Grids beat floats")
    );
    sim.end_turn("dev/web")?;
    sim.finish("dev/api", "Served")?;

    let pm = sim.turn("dev/pm")?.origin;
    sim.call(calls::complete_run(&pm, "All done"))?;
    let ended = sim.call(calls::run(&run))?;
    assert_eq!((ended.status, ended.result.as_deref()), (RunStatus::Completed, Some("All done")));
    Ok(())
}

#[test]
fn runs_are_canceled_listed_and_pruned() -> Outcome {
    let mut sim = simulate(&settings(dev().stage(Stage::new("only").role("web"))));
    let started = sim.call(calls::start_run(&sim.requester(), "dev", "First"))?;
    assert_eq!((started.status, started.tasks.len()), (RunStatus::Working, 1));
    let second = sim.start("dev", "Second")?;
    sim.call(calls::cancel_run(&sim.requester(), &started.run, "Not needed"))?;
    let mut goals = |call| {
        Vec::from_iter(
            sim.call::<troupe_core::view::RunPage>(call).unwrap().runs.into_iter().map(|run| run.goal),
        )
    };
    assert_eq!(goals(calls::runs().team("DEV")), ["Second", "First"]);
    assert_eq!(goals(calls::runs().limit(1)), ["Second"]);
    assert_eq!(goals(calls::runs().before(&second)), ["First"]);
    assert_eq!(goals(calls::runs().status(RunStatus::Canceled)), ["First"]);
    assert_eq!(sim.call(calls::activity(&started.run).after(0).limit(1))?.entries[0].kind, "run_started");
    sim.take_effects();
    assert_eq!(sim.call(calls::tasks(&second).max_chars(5))?.tasks[0].description.chars().count(), 5);
    assert_eq!(sim.call(calls::prune(sim.now().plus(1), None).dry_run())?.runs, 1);
    assert_eq!(sim.call(calls::prune(sim.now().plus(1), None))?.runs, 1);
    assert_eq!(sim.call(calls::teams())?.teams[0].working, [second]);
    Ok(())
}

#[test]
fn memory_is_written_read_in_pieces_listed_and_forgotten() -> Outcome {
    let (mut sim, web, api) = working(dev());
    for text in ["plain", "", "null", "7", "[1,2]"] {
        sim.call(calls::remember(&web, "dev", Store::Kv, "k", text).ttl(Duration::from_secs(5)))?;
        assert_eq!(sim.call(calls::recall(&api, "dev", Store::Kv, "k"))?.text.as_deref(), Some(text));
    }
    sim.advance(Duration::from_secs(5))?;
    assert_eq!(sim.call(calls::recall(&api, "dev", Store::Kv, "k"))?.text, None);

    let long = "word ".repeat(5000);
    sim.call(calls::remember(&web, "dev", Store::Docs, "spec", &long).content_type("text/markdown"))?;
    let (mut read, mut cursor) = (String::new(), Some(String::new()));
    while let Some(from) = cursor {
        let piece = sim.call(calls::recall(&api, "dev", Store::Docs, "spec").cursor(&from))?;
        read += &piece.text.unwrap();
        cursor = piece.cursor;
    }
    assert_eq!(read, long);
    sim.call(calls::remember(&web, "dev", Store::Docs, "notes", "n"))?;
    sim.call(calls::forget(&api, "dev", Store::Docs, "spec"))?;
    let left = sim.call(calls::list_memory(&api, "dev", Store::Docs))?.entries;
    assert_eq!(Vec::from_iter(left.iter().map(|entry| &entry.key)), ["notes"]);
    Ok(())
}

#[test]
fn members_write_to_each_other() -> Outcome {
    let (mut sim, web, api) = working(dev());
    sim.call(calls::send_message(&web, "api", "Hello"))?;
    sim.call(calls::publish(&web, "news", "Extra"))?;
    for (call, text) in [(calls::read_inbox(&api), "Hello"), (calls::read_inbox(&api).topic("news"), "Extra")]
    {
        let mail = sim.call(call)?.messages;
        assert_eq!(
            Vec::from_iter(mail.iter().map(|it| (it.from.as_str(), it.text.as_str()))),
            [("web", text)]
        );
    }
    sim.call(calls::ask_member(&web, "api", "Which port?"))?;
    assert_eq!(sim.call(calls::task("t0001"))?.status, TaskStatus::InputRequired);
    Ok(())
}

#[test]
fn an_orchestrator_spawns_interrupts_and_destroys() -> Outcome {
    let mut sim = simulate(&settings(dev().max_members(5).dynamic_models(["p/small"])));
    let run = sim.start("dev", "Goal")?;
    let pm = sim.turn("dev/pm")?.origin;
    let spawned =
        sim.call(calls::spawn_member(&pm, "ann", "Writes").skill("docs").tools(["read"]).model("p/small"))?;
    assert_eq!((spawned.name.as_str(), spawned.places_left), ("ann", 1));
    sim.call(calls::create_tasks(&pm, [NewTask::new("Write").skills(["docs"])]))?;
    let Some(Effect::Wake { launch, .. }) =
        sim.take_effects().into_iter().rfind(|it| matches!(it, Effect::Wake { .. }))
    else {
        panic!()
    };
    let grant = launch.unwrap().grant.unwrap();
    assert_eq!((grant.tools[0].as_str(), grant.model.as_deref()), ("read", Some("p/small")));
    sim.call(calls::interrupt_member(&pm, "ann"))?;
    assert_eq!(sim.awake(&run)?, ["pm"]);
    sim.call(calls::destroy_member(&pm, "ann"))?;
    assert_ne!(sim.call(calls::task("t0001"))?.assignee, "ann");
    Ok(())
}

#[test]
fn a_check_and_a_person_pass_a_gate() -> Outcome {
    let (mut sim, ..) =
        working(dev().gate(TaskStatus::Completed, Gate::default().verify(["make"]).approver("human")));
    assert_eq!(sim.finish("dev/web", "Done")?.status, TaskStatus::InReview);
    let Some(Effect::Check { id, .. }) =
        sim.take_effects().into_iter().find(|it| matches!(it, Effect::Check { .. }))
    else {
        panic!()
    };
    sim.call(calls::check_ended(&id, CheckOutcome::Passed, ""))?;
    assert!(matches!(
        sim.call(calls::command(&sim.requester(), "team", "approve t0001", false)),
        Err(Error::Refused(_))
    ));
    sim.call(calls::command(&sim.requester(), "team", "approve t0001", true))?;
    assert_eq!(sim.call(calls::task("t0001"))?.status, TaskStatus::Completed);
    assert!(sim.call(calls::context(&sim.requester()))?.text.unwrap().contains("r0001"));
    Ok(())
}

#[test]
fn hand_offs_ask_finish_fail_and_meet_their_limit() -> Outcome {
    let mut sim = simulate(
        &Settings::default().handoff(Handoff::default().agents(["main", "rex", "nova"]).max_hops(1)),
    );
    let main = sim.requester().in_chat("telegram", "-100");
    sim.call(calls::bot("telegram", "default", ["@main_bot"]))?;
    let sent = sim.call(calls::hand_off(&main, "rex", "Review").content("The text"))?;
    let rex = sim.turn("agent:rex")?.origin;
    sim.call(calls::ask_about_handoff(&rex, "Which part?"))?;
    assert_eq!(sim.call(calls::chats())?.chains[0].handoffs[0].status, HandoffStatus::Asking);
    sim.end_turn("agent:rex")?;
    sim.call(calls::answer_handoff(&main, &sent.id, "All of it"))?;
    let limit = sim.call(calls::hand_off(&rex, "nova", "You do it")).unwrap_err();
    assert!(matches!(&limit, Error::Refused(why) if why.to_string().contains("hop limit")), "{limit}");
    sim.call(calls::finish_handoff(&rex, "Looks good"))?;
    sim.call(calls::hand_off(&main, "nova", "Draw"))?;
    let nova = sim.turn("agent:nova")?.origin;
    sim.call(calls::fail_handoff(&nova, "No crayons"))?;
    let posts = format!("{:?}", sim.take_effects());
    assert!(
        ["The text", "All of it", "Looks good", "No crayons"].iter().all(|words| posts.contains(words)),
        "{posts}"
    );
    Ok(())
}

#[test]
fn chats_are_switched_and_take_turns() -> Outcome {
    let turns = Turns::default()
        .mode(TurnMode::Ordered)
        .companion("ann", Companion::default())
        .companion("bo", Companion::default());
    let mut sim = simulate(
        &Settings::default()
            .turns(turns)
            .switching(Switching::default().rule(Rule::to("bo").prefix(["!bo"]))),
    );
    let bot = |agent: &str, chat: &str| {
        let mut origin = Origin::agent(agent).in_chat("telegram", chat);
        origin.account = Some(agent.to_owned());
        origin
    };
    assert_eq!(sim.call(calls::chat(&bot("ann", "7"), Message::new("!bo hi")))?.agent, "bo");

    let mut message = Message::new("Thoughts?");
    message.group = true;
    let first = sim.call(calls::chat(&bot("ann", "-100"), message.clone()))?;
    let second = sim.call(calls::chat(&bot("bo", "-100"), message))?;
    assert_eq!((first.turn, second.turn), (Turn::Go, Turn::Hold));
    sim.call(calls::said(&bot("ann", "-100"), &[&first.id.unwrap()], SaidOutcome::Ok, "Ship it"))?;
    assert!(matches!(sim.take_effects()[..], [Effect::Release { turn: Turn::Go, .. }]));
    assert!(sim.call(calls::briefing(&second.id.unwrap(), Vec::new()))?.text.unwrap().contains("Ship it"));
    Ok(())
}

#[test]
fn a_service_refuses_closes_and_ends_its_effects() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let (service, effects) = Service::open(folder.path(), settings(dev()).build()?)?;
    assert!(matches!(service.call(calls::run("r0001")), Err(Error::Refused(_))));
    service.call(calls::start_run(&Origin::agent("app"), "dev", "Goal"))?;
    service.close();
    assert!(matches!(Vec::from_iter(effects)[..], [Effect::Wake { .. }]));
    assert!(matches!(service.call(calls::teams()), Err(Error::Closed)));
    Ok(())
}

#[test]
fn a_config_with_errors_is_not_run() {
    let typo = || Config::load(&serde_json::json!({ "handof": {} }), &NoFiles);
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Simulation::open(typo(), None), Err(Error::Refused(_))));
    assert!(matches!(Service::open(folder.path(), typo()), Err(Error::Refused(_))));
    let (service, _) = Service::open(folder.path(), Config::default()).unwrap();
    assert!(matches!(service.reconfigure(typo()), Err(Error::Refused(_))));
}

#[test]
fn a_service_takes_a_new_config_and_answers_a_callback() -> Outcome {
    let (folder, app, (sender, replies)) =
        (tempfile::tempdir().unwrap(), Origin::agent("app"), mpsc::channel());
    let (service, _) = Service::open(folder.path(), Config::default())?;
    assert!(service.tools_for(&app).is_empty());
    service.reconfigure(settings(dev()).build()?)?;
    assert_eq!(service.tools_for(&app)[0].name, "team_run");
    service.send(calls::start_run(&app, "dev", "Goal"), move |reply| sender.send(reply).unwrap());
    assert_eq!(replies.recv().unwrap()?.run, "r0001");
    Ok(())
}

#[test]
fn a_callback_that_waits_for_its_own_service_gets_an_error_and_not_a_deadlock() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let (shared, (sender, answers)) = (Arc::new(OnceLock::<Service>::new()), mpsc::channel());
    let inner = shared.clone();
    let service = Service::open_with(folder.path(), settings(dev()).build()?, move |_| {
        sender.send(inner.wait().call(calls::teams())).unwrap();
        inner.wait().close();
    })?;
    shared.get_or_init(|| service).call(calls::start_run(&Origin::agent("app"), "dev", "Goal"))?;
    assert!(matches!(answers.recv().unwrap(), Err(Error::Misuse(_))));
    // The callback has closed it, and this waits until the folder is free.
    shared.wait().close();
    assert_eq!(maintenance::owner(folder.path()), None);
    Ok(())
}

#[test]
fn a_callback_that_panics_leaves_no_caller_waiting() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let service =
        Service::open_with(folder.path(), settings(dev()).build()?, |_| panic!("the host's own bug"))?;
    assert!(matches!(
        service.call(calls::start_run(&Origin::agent("app"), "dev", "Goal")),
        Err(Error::Closed)
    ));
    Ok(())
}
