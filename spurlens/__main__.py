from spurlens.cli import main

main(prog_name="spurlens")
