package features

// trainSteps make tasks form a train. They need the run's progress in ../log, and testdata/trains has the rest.
func trainSteps(v vocabulary, w *world) {
	v.step(`the tasks queue up in order while task 1 is landing`, func() error {
		return copySample(w, "../script/every", "trains/agent.sh")
	})
	for sentence, option := range map[string]string{
		`the suite stalls on the first tree with part 6`: "stalls",
		`part 6 mends the clash`:                         "part-6-mends",
	} {
		v.step(sentence, func() error { return w.write("../suite/"+option, "") })
	}
}
