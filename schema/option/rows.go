package option

// SkipBadRows is an option of one catalogue, which the command gives to all of a job's.
const SkipBadRows Name = "skip-bad-rows"
