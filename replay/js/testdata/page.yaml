# The page's side has radar on the only unit of the other, which is out of its sight.
ticks: 9000
victory: annihilation
map: {size: [128, 128]}
sides: [{}, {}]
units:
  - {type: marshal, side: 0, at: [1000, 1000]}
  - {type: mast, side: 0, at: [760, 1000]}
  - {type: jackal, side: 0, at: [840, 840], count: 4}
  - {type: mason, side: 1, at: [1380, 1200]}
