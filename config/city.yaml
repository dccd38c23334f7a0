# The world of the city scenario. To have your own, copy this file and name the copy in ANTHILL_CITY.
# docs/city.md explains every key, and the rules that use them.
name: Larkford
treasury: 100

places:
  town_hall: {name: Town Hall, kind: hall, x: 21, y: 18}
  market: {name: Corn Market, kind: market, x: 18, y: 21}
  green: {name: Lark Green, kind: park, x: 21, y: 21}
  cafe: {name: The Copper Kettle, kind: cafe, x: 24, y: 21}
  hospital: {name: Ford Infirmary, kind: hospital, x: 24, y: 18}
  studio: {name: Radio Larkford, kind: studio, x: 18, y: 18}
  station: {name: Bridge Street Police, kind: station, x: 21, y: 24}
  school: {name: Millrace School, kind: school, x: 18, y: 24}
  waterworks: {name: The Waterworks, kind: works, x: 27, y: 24}
  farm: {name: Weir Farm, kind: works, x: 15, y: 27}
  alder_row: {name: Alder Row, kind: home, x: 15, y: 18}
  bell_court: {name: Bell Court, kind: home, x: 21, y: 15}
  canal_side: {name: Canal Side, kind: home, x: 27, y: 21}
  dyers_yard: {name: Dyers' Yard, kind: home, x: 24, y: 27}
  elm_cottage: {name: Elm Cottage, kind: home, x: 15, y: 24}

citizens:
  imani:
    name: Imani Okoro
    occupation: doctor
    backstory: Left a city hospital after one winter too many. Trusts numbers, and hides how tired they make a person.
    sociability: 0.5
    home: bell_court
    routine: {"07:30": hospital, "12:30": cafe, "13:30": hospital, "19:00": bell_court}
  tomas:
    name: Tomas Reyl
    occupation: nurse
    backstory: Knows every patient's dog by name. Supports a father who will not admit to needing it.
    sociability: 0.7
    home: canal_side
    routine: {"07:00": hospital, "16:00": market, "17:30": green, "19:30": canal_side}
  greta:
    name: Greta Lindqvist
    occupation: clerk
    backstory: Has kept the town's books under four mayors, and remembers what each of them promised.
    sociability: 0.4
    home: bell_court
    routine: {"08:30": town_hall, "12:00": cafe, "13:30": town_hall, "17:00": market, "18:30": bell_court}
  farid:
    name: Farid Haddad
    occupation: grocer
    backstory: Borrowed heavily to buy the stall. Gives credit too easily, and hears every rumour first.
    sociability: 0.9
    home: alder_row
    routine: {"07:00": market, "18:30": cafe, "20:30": alder_row}
  june:
    name: June Calloway
    occupation: reporter
    backstory: Once sat on a true story because an official asked nicely. Has not believed an official since.
    sociability: 0.8
    home: alder_row
    routine: {"08:00": studio, "10:00": town_hall, "12:00": cafe, "14:00": studio, "18:00": cafe, "21:00": alder_row}
  declan:
    name: Declan Marsh
    occupation: constable
    backstory: Grew up two streets from the station, and went to school with half the people in its files.
    sociability: 0.5
    home: dyers_yard
    routine: {"08:00": station, "10:00": market, "13:00": station, "16:00": green, "19:00": dyers_yard}
  mei:
    name: Mei Tanaka
    occupation: teacher
    backstory: Came for one term and stayed eleven years. Judges every plan by what it does to the children.
    sociability: 0.6
    home: elm_cottage
    routine: {"08:00": school, "15:30": green, "18:00": market, "19:00": elm_cottage}
  oskar:
    name: Oskar Brandt
    occupation: farmer
    backstory: Works the land that a flood took from the family once already. Expects little of the town hall.
    sociability: 0.3
    home: elm_cottage
    routine: {"05:00": farm, "09:00": market, "12:00": farm, "18:00": cafe, "20:00": elm_cottage}
  priya:
    name: Priya Nair
    occupation: engineer
    backstory: Runs the pumps on software older than the apprentices. Has written three warnings that nobody read.
    sociability: 0.4
    home: canal_side
    routine: {"08:00": waterworks, "12:00": cafe, "13:00": waterworks, "17:00": green, "19:00": canal_side}
  rosa:
    name: Rosa Almeida
    occupation: cook
    backstory: Turned a ferry canteen into the place where the town argues. Feeds both sides and takes neither.
    sociability: 0.9
    home: dyers_yard
    routine: {"07:00": market, "09:00": cafe, "21:00": dyers_yard}

policies:
  wait:
    meaning: Do nothing for now, and keep the money.
    ticks: 1
  lockdown:
    meaning: Shut the market, the cafe, the school and the green, and tell people to keep apart.
    cost: 25
    fear: 0.03
    contact: 0.3
    closes: [market, cafe, school, green]
    relief: {pandemic: 0.5, crime_wave: 0.1, election: -0.2}
  emergency_works:
    meaning: Send crews to repair pipes, pumps and networks around the clock.
    cost: 35
    relief: {drought: 0.35, cyberattack: 0.35, other: 0.2, pandemic: 0, election: 0, crime_wave: 0}
  public_meeting:
    meaning: Gather the whole town in one room, and answer every question.
    cost: 10
    contact: 1.5
    relief: {election: 0.45, pandemic: -0.3, other: 0.1}
  rationing:
    meaning: Ration water and food, so that everyone gets a share.
    cost: 15
    fear: 0.02
    relief: {drought: 0.5}
  hardship_fund:
    meaning: Pay households and shops for what they lose.
    cost: 40
    fear: -0.02
    relief: {crime_wave: 0.3, cyberattack: 0.25, other: 0.1}
  reopen:
    meaning: Open everything that the crisis shut, and carry on trading.
    contact: 1.3
    opens: [market, cafe, school, green, town_hall, studio, farm, waterworks]
    relief: {pandemic: -0.4, cyberattack: -0.3, drought: -0.2, crime_wave: -0.2}
  clinics:
    meaning: Open clinics that test, treat and vaccinate for free.
    cost: 35
    relief: {pandemic: 0.5, drought: 0.1}
  counselling:
    meaning: Send nurses from door to door to listen and advise.
    cost: 15
    contact: 0.7
    relief: {other: 0.05}
  ration_care:
    meaning: Turn away all but the gravest cases, to spare the staff.
    fear: 0.06
    relief: {pandemic: -0.2, drought: -0.1}
  briefings:
    meaning: Broadcast checked facts every hour, and correct rumours.
    cost: 10
    contact: 0.5
    relief: {election: 0.35, cyberattack: 0.2, other: 0.05}
  sound_alarm:
    meaning: Lead every bulletin with the worst that could happen.
    fear: 0.1
    contact: 1.8
  news_blackout:
    meaning: Report nothing until it is over, and leave people to guess.
    contact: 2
    closes: [studio]
    relief: {election: -0.3, other: -0.1}
  patrols:
    meaning: Put constables on foot in every street.
    cost: 25
    relief: {crime_wave: 0.5, election: -0.1, other: 0.05}
  investigate:
    meaning: Trace those who are behind it, and charge them.
    cost: 20
    relief: {cyberattack: 0.45, crime_wave: 0.3, election: 0.15}
  mass_arrests:
    meaning: Arrest anyone who looks suspicious.
    cost: 15
    fear: 0.12
    relief: {crime_wave: 0.1, election: -0.4, other: -0.1}

institutions:
  government:
    name: Town Council
    lens: Keeping the town running, and keeping its consent.
    seat: town_hall
    policies: [lockdown, emergency_works, public_meeting, wait]
  economy:
    name: Traders' Guild
    lens: Wages, supplies and the shops that will not survive a bad month.
    seat: market
    policies: [rationing, hardship_fund, reopen, wait]
  healthcare:
    name: Board of Health
    lens: Lives first, then the strength of those who save them.
    seat: hospital
    policies: [clinics, counselling, ration_care, wait]
  media:
    name: Press Room
    lens: What people know, what they only believe, and whom they will trust afterwards.
    seat: studio
    policies: [briefings, sound_alarm, news_blackout, wait]
  police:
    name: Watch Committee
    lens: Safe streets, with no more force than the town will forgive.
    seat: station
    policies: [patrols, investigate, mass_arrests, wait]

crises:
  pandemic:
    name: Pandemic
    description: A fever is passing from house to house, and the infirmary is running out of beds.
    severity: 0.75
    closes: [school, cafe]
    institutions: [healthcare, government]
    exposure: {doctor: 1.4, nurse: 1.5, teacher: 1.2, cook: 1.2, farmer: 0.6}
    reactions:
      doctor: You have to choose who gets the last beds.
      nurse: You work double shifts, and the masks are nearly gone.
      clerk: The death register needs a second volume.
      grocer: Customers strip the shelves, and cough over the rest.
      reporter: The official count is lower than what the wards tell you.
      constable: You are told to break up gatherings of your own neighbours.
      teacher: The school is shut, and some pupils ate their only hot meal there.
      farmer: Your pickers are ill, and the crop will not wait.
      engineer: Only two people who can run the pumps are still well.
      cook: The tables are empty, and the rent is due.
  drought:
    name: Drought
    description: The river has shrunk to a trickle, and the reservoir will last only weeks.
    severity: 0.7
    closes: [farm, green]
    institutions: [economy, government]
    exposure: {farmer: 1.8, engineer: 1.4, grocer: 1.3, cook: 1.2, reporter: 0.7}
    reactions:
      doctor: Old people come in faint from the heat.
      nurse: There is barely water to wash the patients.
      clerk: Everyone wants to be excused from the hosepipe ban.
      grocer: Vegetables cost you double, and you get the blame.
      reporter: You hear that one estate still waters its lawns.
      constable: Fights break out at the standpipe.
      teacher: The children cannot think in the heat.
      farmer: The fields are dust, and you may have to sell the herd.
      engineer: The pumps are drawing mud.
      cook: You cannot cook or wash up on what the tap gives.
  cyberattack:
    name: Cyberattack
    description: Someone has locked the town's computers. Payments, records and the pumps' controls are down.
    severity: 0.7
    closes: [town_hall, studio]
    institutions: [police, government]
    exposure: {engineer: 1.7, clerk: 1.5, doctor: 1.2, grocer: 1.2, farmer: 0.4}
    reactions:
      doctor: You prescribe without seeing anyone's records.
      nurse: Every dose is written on paper and checked twice.
      clerk: Thirty years of accounts may be gone.
      grocer: No card works, and nobody carries cash.
      reporter: You have the story of the year and no transmitter.
      constable: You have a crime with no scene and no face.
      teacher: The pupils' home addresses were among the stolen files.
      farmer: The dairy cannot pay for last month's milk.
      engineer: You turn valves by hand, just as your warnings said you would.
      cook: You run tabs on napkins.
  election:
    name: Disputed election
    description: The vote for mayor was all but tied, a ballot box is missing, and both sides claim to have won.
    severity: 0.6
    closes: [town_hall]
    institutions: [media, government]
    exposure: {clerk: 1.8, reporter: 1.5, constable: 1.3, farmer: 0.6, doctor: 0.7}
    reactions:
      doctor: Nobody can sign the infirmary's budget.
      nurse: Patients quarrel across the ward.
      clerk: Your signature is on the count.
      grocer: Half your customers shun you for serving the other half.
      reporter: Both camps call you the other's mouthpiece.
      constable: You stand between two crowds.
      teacher: The children bring their parents' feud to class.
      farmer: Your lease depends on who wins.
      engineer: Repairs are frozen until there is a mayor.
      cook: Your regulars sit at opposite ends of the room.
  crime_wave:
    name: Crime wave
    description: There are break-ins every night, and people have been robbed in the street.
    severity: 0.65
    closes: [market, green]
    institutions: [police, economy]
    exposure: {constable: 1.6, grocer: 1.6, cook: 1.3, nurse: 1.1, farmer: 0.7}
    reactions:
      doctor: You stitch knife wounds, and the drug cabinet has been forced.
      nurse: You walk home alone after dark.
      clerk: Claims for damage pile up on your desk.
      grocer: Your till has been emptied twice.
      reporter: A source has given you a name that you cannot confirm.
      constable: The town wants an arrest, and you have no suspect.
      teacher: One of your pupils suddenly has money.
      farmer: Diesel and tools vanish from the barn.
      engineer: Copper cable has been cut from the pump house.
      cook: Nobody stays for supper any more.
