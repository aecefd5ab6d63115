// The build of `grid`, which also orders the storage: the counting sort of `broad/cells`, with one bucket for each
// cell. Reads `bounds`. Writes `starts` and `sorted`.

#import broad/cells
#import broad/dense
