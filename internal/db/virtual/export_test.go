package virtual

// The tests' corpora are too small for a join to be decoded ahead otherwise.
func init() { creditForJoin = creditForScan }
