from redshank.cli import main

main(prog_name="redshank")
