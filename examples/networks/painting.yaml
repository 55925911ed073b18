# Did a painting come from a master's studio of the 1650s? Every number and count is invented.
nodes:
  Origin:
    states: [studio, follower, forgery]  # a follower worked some decades later; a forger recently
    p: [0.2, 0.5, 0.3]
  Restored:
    states: [yes, no]
    p: [0.6, 0.4]

  # A forger may paint on an old canvas, which explains both its age and its ground at once.
  OldCanvas:
    states: [yes, no]
    parents: [Origin]
    p:
      forgery: [0.4, 0.6]
      else: [0.995, 0.005]
  Radiocarbon:
    states: [old, modern]
    parents: [OldCanvas]
    p:
      yes: [0.98, 0.02]
      no: [0.01, 0.99]
  Ground:
    states: [quartz, chalk, acrylic]
    parents: [Origin, OldCanvas]
    p:
      studio, yes: [0.55, 0.449, 0.001]
      follower, yes: [0.1, 0.899, 0.001]
      forgery, yes: [0.05, 0.9, 0.05]
      else: [0.02, 0.48, 0.5]

  # A modern pigment, which a restorer may have brought in.
  TitaniumWhite:
    states: [found, absent]
    parents: [Origin, Restored]
    p:
      studio, yes: [0.1, 0.9]
      follower, yes: [0.1, 0.9]
      forgery, yes: [0.5, 0.5]
      forgery, no: [0.45, 0.55]
      else: [0.001, 0.999]

  # Counts of reference paintings. No forgery had the studio's lead, but the next one may.
  LeadIsotopes:
    states: [studio-like, other]
    parents: [Origin]
    counts:
      studio: [41, 5]
      follower: [19, 29]
      forgery: [0, 23]
