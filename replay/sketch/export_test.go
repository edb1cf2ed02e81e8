package sketch

// The benchmark is in package sketch_test, since the scenes that it plays import this package.

type Encoder = encoder

var NewEncoder = newEncoder
