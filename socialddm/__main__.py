from socialddm.cli import main

main()
