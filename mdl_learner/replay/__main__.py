from mdl_learner.replay import main

main()
