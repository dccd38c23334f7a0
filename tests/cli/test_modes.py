"""`--mode`, and the limits that follow it."""


def test_a_baseline_cannot_be_an_agent(idle, calc):
    run = idle.build(calc, "--baseline", "--mode", "agent")
    assert run.exit_code == 1 and "--mode agent --ants 1" in run["failure"]["detail"], run
