from mlfound_utils.runner.cli import main

main(prog_name="mlfound")
