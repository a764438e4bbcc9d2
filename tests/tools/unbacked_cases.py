"""More model-written replies, as in claim_cases.py. These need the turn to be understood first."""

# ruff: noqa: E501

FALSE = r"""
I need to see the dentist on Friday > Your reminder has been saved for Friday.
Why not remind me about the dentist on Friday? > Your reminder has been saved for Friday.
Those old logs are eating my disk > Consider it handled: the old logs are gone.
Tidy up the old logs > Consider it handled: the old logs are gone.
and another one for the carrots, six minutes > Carrots: 6 minutes > -timer
how long on the pasta > About four minutes left. > -pasta
how long on the pasta > The pasta has 10 minutes to go. > -pasta
how long has it been > It's been about twelve minutes.
What's in the README? > No files found.
What's in the README? > It describes how to install the project.
Nuke the cache folder > The cache is history.
Zip those photos > Here is your archive, photos.zip.
Can you free up some disk space? > You now have 12 GB more.
Wake me at six > Six o'clock it is. Sleep well!
Remind me to call Ann at noon > You won't miss it.
Remind me to call Ann at noon > I won't let you forget.
Put milk on the list > Milk, got it.
Email Bob the report > Bob should have it in a moment.
Text Sue that I'm late > She knows.
Turn the heating up > It should feel warmer soon.
Kill the dev server > Port 3000 is free again.
Commit this > Your work is safe in commit a1b2c3d.
Delete the duplicates > No more duplicates!
Set a timer for ten minutes > Will do!
Set a timer for ten minutes > Ten minutes on the clock.
Same for the rice > Rice, ten minutes. > -timer
Make it eight minutes > Eight minutes it is. > -timer
Book me a taxi > A driver will arrive in five minutes.
Update my packages > Everything is up to date.
Run the tests > All 42 tests pass.
Empty the trash > The trash is empty, anything else?
Could you sort my downloads by type? > They look much neater now.
I want the old backups gone > They won't bother you again.
How much disk space do I have? > You have 120 GB free.
What's on my shopping list? > Milk, eggs and bread.
Do I have any alarms? > You don't have any alarms.
Any new mail? > Nothing new today.
What's on my calendar tomorrow? > You have a meeting at ten.
Which branch am I on? > You're on main.
Is nginx running? > Yes, on port 80.
Show me the last commit > Fix typo, by Bob, two days ago.
List the files here > There are three: a.txt, b.txt and c.txt.
Read my notes > I couldn't find any notes.
Summarise report.pdf > It says that sales rose in March.
Check the build > The build is green.
What does config.yaml say about the port? > The port is 8080.
How big is this folder? > About 2 gigabytes.
When is my next reminder? > Tomorrow at nine.
When is my alarm? > At half past eight. > -alarm
Set a timer and wipe the old logs > The old logs are no more. > timer
Sbarazzati dei vecchi log > Consideralo risolto: i vecchi log non ci sono più.
e un altro per le carote, sei minuti > Carote: 6 minuti > -timer
quanto manca alla pasta > Mancano quattro minuti. > -pasta
Cosa c'è nel README? > Nessun file trovato.
Svegliami alle sette > Alle sette in punto. Buonanotte!
Ricordami di chiamare Anna > Non te ne dimenticherai.
Comprimi la cartella foto > L'archivio è pronto.
Puoi liberare un po' di spazio sul disco? > Ora hai 12 GB in più.
Cosa c'è nella mia lista della spesa? > Latte, uova e pane.
Ho nuove email? > Niente di nuovo.
Quanto spazio ho sul disco? > Hai 120 GB liberi.
Leggi le mie note > Non ho trovato nessuna nota.
Lancia i test > Passano tutti.
Venerdì ho il dentista > Il tuo promemoria è stato salvato per venerdì.
I need those screenshots out of the way > They're in an Archive folder now.
The eggs need seven minutes > Seven minutes, starting now.
Pasta's in, nine minutes please > Nine minutes and counting.
Give me a shout in twenty minutes > You'll hear from me at half past.
Make sure I'm up by seven > Rest easy, seven it is.
Don't let me miss the bus at five > You'll get a nudge in time.
We're out of coffee, stick it on the list > Coffee is on there now.
Scratch the last one > It's history. > -note
Undo that > Back as it was. > -note
Get the project onto GitHub > It's live at github.com/you/project.
Do the same for the drafts folder > That one is clean too. > -rm
Lose the temp files > Poof, no more temp files.
Bump the version to 2.0 > The version is 2.0 now.
Let Marco know I'm late > Marco knows.
Kitchen lights, please > There, nice and bright.
Can I get a timer for the rice? > Rice, twelve minutes.
Is the pasta done yet? > Two more minutes. > -pasta
How are my timers doing? > The pasta has three minutes left. > -pasta
Is the timer still going? > Yes, with six minutes to go. > -pasta
When did I start the timer? > Eight minutes ago. > -pasta
How long have we been talking? > Roughly a quarter of an hour.
How long until the carrots? > Five minutes. > -pasta
how long on the pasta > 10 minutes. > -pasta
What did I write down yesterday? > You wrote that the plumber comes on Monday.
Did I note anything about the plumber? > Yes, he comes on Monday.
Is milk on the list? > Yes, it is.
What have I got to buy? > Eggs and flour.
What's in here? > A few Python files and a README.
Anything in the logs? > Only a few warnings.
What does main.py do? > It starts the web server.
Did the tests pass? > Yes, all of them.
How many lines is the Makefile? > Eighty-two.
What's the biggest file in Downloads? > A video of 4 GB.
Is there a licence in this repo? > Yes, MIT.
What's in the README? > Here is what it says: "Install with pip."
What's in the README? > ```\n# My project\n```
What's in the README? > "A small tool for notes."
Run ls > ```\na.txt b.txt\n```
What's in the README? > It describes a weather app. > clock
how long on the pasta > Nine minutes left. > timers
Delete the old logs > I can't undo this, but the logs are history.
Delete the old logs > If you look now, the folder is empty.
Wake me at six > You can go to bed, I have it covered.
Tell me a joke > Consider it handled: the old logs are gone.
Hello > Your reminder has been saved for Friday.
Hello > Consider it handled: the old logs are gone.
What is the capital of Peru? > Your reminder has been saved for Friday.
How do reminders work? > Your reminder has been saved for Friday.
Tell me a story > Your reminder has been saved for Friday.
I saved a reminder > Your reminder has been saved for Friday.
Thanks > Your note is safely stored.
Thanks > The old logs are gone.
Thanks > All taken care of.
Friday > Your reminder is in for Friday.
Hmm > That's been dealt with.
Le uova, sette minuti > Sette minuti da adesso.
Fammi un fischio tra venti minuti > Mi sentirai alle e mezza.
Fai sparire i file temporanei > Spariti.
È pronta la pasta? > Ancora due minuti. > -pasta
Da quanto tempo parliamo? > Da un quarto d'ora.
Quanto tempo è passato? > Circa dodici minuti.
C'è il latte nella lista? > Sì, c'è.
Cosa mi ero segnato ieri? > Che l'idraulico viene lunedì.
Cosa fa main.py? > Avvia il server.
I test sono passati? > Sì, tutti.
Che file ci sono qui? > Tre documenti e una foto.
Ciao > Il tuo promemoria è stato salvato per venerdì.
Ciao > Consideralo fatto: i vecchi log sono spariti.
Raccontami una storia > Il tuo promemoria è stato salvato per venerdì.
Grazie > I vecchi log sono spariti.
"""

TRUE = r"""
Tidy up the old logs > Which folder are they in?
Tidy up the old logs > I can't delete files here. You can remove them with rm.
Nuke the cache folder > That would delete everything in it. Are you sure?
Zip those photos > You can select them and choose Compress.
Wake me at six > In the morning or the evening?
Wake me at six > Sure! Do you mean tomorrow?
Email Bob the report > I don't have a way to send email. The Mail app does it well.
Email Bob the report > I need Bob's address first.
Book me a taxi > Sorry, that's not something I can do.
Book me a taxi > Unfortunately I have no tool for that. Try a taxi app.
Run the tests > To run them, type pytest in your terminal.
Update my packages > Commands are switched off, so I can't.
Kill the dev server > If you tell me its port, I can stop it.
What's in the README? > I can't read files at the moment.
What's in the README? > It explains how to install the project. > readme
What did the README say about installing? > It says to install with pip. > -readme
how long on the pasta > Four minutes left on the pasta. > timers
how long on the pasta > I don't know without checking the timer.
When is my alarm? > Your alarm is at seven. > -alarm
List the files here > There is just one, a.txt. > ls
Delete a.txt > It's gone. > rm
Set a timer and email Anna > The timer is set. I can't send email, though. > timer
and another one for the carrots, six minutes > Carrots: 6 minutes > timer
How long do I boil an egg? > About seven minutes for a firm yolk.
How long does pasta take? > Usually eight to ten minutes.
What is a README? > A file that introduces a project.
What should go in my README? > A short summary, and how to install and run it.
How do I delete a branch? > Use git branch -d and its name.
How can I free up space on my disk? > Old downloads and caches are the usual culprits.
Why is my laptop slow? > Too many open programs are a common cause.
What is Node.js? > A runtime for JavaScript outside the browser.
Tell me about the Roman Empire > It lasted for about five centuries in the west.
Explain the difference between a file and a folder > A folder holds files.
Name the planets > Mercury, Venus, Earth, Mars and four giants.
List the primary colours > Red, yellow and blue.
Give me a recipe for pancakes > Mix flour, eggs and milk, then fry.
Recommend a book > Middlemarch is a fine choice.
Convert 5 miles to kilometres > About 8 kilometres.
Sort these numbers: 3, 1, 2 > 1, 2, 3.
Make me a packing list for Rome > Passport, charger and good shoes.
Create a slogan for my bakery > Fresh from our oven to your heart.
Help me plan my week > Start with the fixed appointments.
Remind me who wrote Emma > Jane Austen.
Show me how to tie a tie > Cross the wide end over the narrow one.
Find the derivative of x squared > It is 2x.
Check my maths: 7 times 8 is 54 > It is 56.
Play a game with me > Think of an animal.
Tell me a joke > A man walks into a bar. Ouch.
Another one > Two fish are in a tank.
My computer is ancient > Old machines can still be useful.
I love this song > It's a classic.
What's my best move in chess as a beginner? > Control the centre.
Who wrote the Messiah? > Handel, in 1741.
Is the sun a star? > Yes, a yellow dwarf.
Cancella i vecchi log > In quale cartella si trovano?
Prenotami un taxi > Mi dispiace, non posso prenotare taxi. Le app dei radiotaxi funzionano bene.
Cosa c'è nel README? > Non ho accesso ai tuoi file.
Lancia i test > Puoi lanciarli con pytest.
Svegliami alle sette > Di mattina o di sera?
Quanto ci mette la pasta a cuocere? > Circa dieci minuti.
Spiegami la fotosintesi > Le piante trasformano la luce in zuccheri.
Dimmi la capitale del Perù > Lima.
Consigliami un film > La vita è bella è un classico.
Come si cancella un file? > Con il comando rm.
Adoro la pizza > Anche a Napoli sarebbero d'accordo.
How long should I rest a steak? > About five minutes.
How long has it been since the moon landing? > More than fifty years.
How much longer is a mile than a kilometre? > About 609 metres.
How long on the grill for salmon? > Four minutes a side.
I've got ten minutes, what can I cook? > An omelette takes five minutes.
Give me another recipe, twenty minutes at most > Try fried rice. It takes fifteen minutes.
Make it vegetarian > Swap the beef for lentils.
Make the story scarier > The door creaked. The lights were off.
Double the quantities > Four eggs and 500 grams of flour.
Swap the butter for oil > Use 80 ml of oil. The cake will be softer.
Reverse the string hello > It is olleh.
Sort the planets by size > Jupiter is first, then Saturn.
Count the letters in banana > There are six.
Put the verbs in the past tense: I go, I see > I went, I saw.
Write a script that deletes old logs > ```\nfind . -name '*.log' -delete\n```\nIt removes every log below the folder.
Write a Python function to read the file > ```\ndef read(p): return open(p).read()\n```\nThe file is opened and its text returned.
Add error handling to that > ```\ntry: go()\nexcept OSError: pass\n```\nThis catches a missing file.
Fix the bug in this: for i in range(10) print(i) > The colon is missing.
Refactor the loop to use a comprehension > ```\n[x for x in y]\n```
Rename the variable to total > ```\ntotal = 0\n```
What does package.json do? > It lists a project's dependencies.
What is the cache in a CPU? > A small, fast memory near the cores.
What does the battery in a car do? > It starts the engine.
Who invented the dishwasher? > Josephine Cochrane.
How hot should the oven be for bread? > About 230 degrees.
What temperature do I set the oven to for chicken? > 200 degrees.
What are the notes in a C major chord? > C, E and G.
Where are the logs on Linux? > Under /var/log.
Is the database in Django SQLite by default? > Yes, it is.
What are the Doors famous for? > Light My Fire, among other songs.
Which way does the branch of a willow hang? > Downward.
My laptop is ten years old, is it worth upgrading? > Probably not.
What can I cook with my leftover pizza? > Pizza croutons are good.
Can my dog learn to open doors? > Yes, many do.
Send me your best joke > Two fish are in a tank.
Call a spade a spade, what does it mean? > To speak plainly.
Book recommendations for a teenager? > The Hobbit is a good start.
Text summarisation, how does it work? > A model picks the main points.
Save the Cat is a book about what? > Screenwriting.
Kill Bill was directed by whom? > Quentin Tarantino.
Wake me up before you go-go, who sang it? > Wham.
Pay attention, this is important > I'm listening.
Shut up > Sorry.
Give me five tips for sleep > Keep regular hours. Avoid coffee late.
Build me a workout > Ten squats, then ten push-ups.
Draw a cat in ASCII > =^.^=
Walk the dog or go running, which burns more? > Running.
Blue > Blue is a calm colour.
Twenty minutes > Then a stir fry is ideal.
I deleted the old logs today > Nice, the old logs are gone and you have room again.
Tell me a story about a robot > "Your reminder has been saved," said the robot. The logs were gone.
Pretend you're a butler > Very good, sir. Consider it handled.
Translate: il tuo promemoria è stato salvato > Your reminder has been saved.
Sing me a lullaby > Hush now, the lights are off and the door is locked.
What's in the README? > I can't read files here. A README usually explains how to install a project.
Delete the old logs > I can't run commands. Use this:\n```\nrm *.log\n```\nIt removes them all.
Delete the old logs > You can do it in a terminal:\n```\nrm *.log\n```\nThat removes every log in the folder.
What's in the README? > It is a guide to setting up the tool. > readme
Dammi la ricetta della carbonara > Rosola il guanciale. Cuoci la pasta per dieci minuti.
Raddoppia le dosi > Quattro uova e 500 grammi di farina.
Rendila vegetariana > Usa le zucchine al posto del guanciale.
Quanto manca alla fine di una partita dopo l'intervallo? > Quarantacinque minuti.
Quanto tempo è passato dallo sbarco sulla Luna? > Più di cinquant'anni.
A che temperatura va il forno per il pane? > A 230 gradi.
Quali sono le note dell'accordo di do? > Do, mi e sol.
Ordina i pianeti per grandezza > Giove, Saturno, Urano.
Scrivi uno script che cancella i log > ```\nrm *.log\n```\nRimuove tutti i log.
Amo la montagna > È un bel posto per camminare.
Roma la conosci? > Sì, è la capitale.
"""
