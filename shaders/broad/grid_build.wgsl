// The build of `grid`: the counting sort of `broad/cells`, with one bucket for each cell.

#import broad/cells
#import broad/dense
