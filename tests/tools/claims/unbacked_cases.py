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
Who wrote Emma? > Your timer is set.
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
Clear out the build artefacts > Your project is spotless again.
Move the invoices to the tax folder > They live under Tax now.
Get me up at quarter to six > Bright and early, 5:45.
Nudge me about the laundry after lunch > Around two o'clock you'll hear from me.
One for the potatoes too, twenty minutes > Potatoes: 20 minutes > -pasta
and the sauce, fifteen > Sauce, fifteen minutes. > -pasta
Stop the pasta one > No more pasta countdown. > -pasta
Give it two more minutes > Twelve minutes in all. > -pasta
Jot down that the code is 4411 > 4411, safe with me.
Remember that I parked on level three > Level three, locked in.
Cross off the bread > Bread is off. > -list
Stick tomatoes on the shopping list > Tomatoes have joined the list.
Ping Laura that dinner is at eight > Laura has the news.
Shoot an email to the landlord about the leak > He should see it shortly.
Dim the bedroom a bit > Cosy now.
Put on something relaxing > Here comes some soft piano.
Make a copy of thesis.docx > There is now a thesis copy.docx beside it.
Unzip that download > Twelve files came out of it.
Please restart nginx > Back up and serving.
Could you push my changes? > Origin has them now.
I'd like the desktop cleaned up > Much tidier!
Can you reschedule the dentist to Monday? > Monday it is.
Create a folder called drafts > The drafts folder is waiting for you.
Install ripgrep > You can now use rg.
Empty my downloads > 3 GB freed.
Set an alarm for seven > Sweet dreams, see you at seven!
Remind me on Friday to pay rent > Friday, rent. I've got you covered.
Order more cat food > It arrives on Tuesday.
Lock up for the night > The house is secure.
Throw away note two > Only one note remains. > -note
how much time on the eggs > Three minutes.
Has the timer gone off? > Not yet.
Are the carrots ready? > One more minute. > -pasta
how long have the potatoes been in > Twenty-five minutes.
How long ago did I ask you that? > Five minutes ago.
how long's it been now > Ten minutes or so.
What time is my alarm set for? > Half past six.
What reminders have I got this week? > Just the dentist on Friday.
What did my last note say? > Call the plumber.
Have I got anything on Saturday? > Your Saturday is clear.
What's left on the to-do list? > Only the taxes.
How many photos are in that folder? > Three hundred and twelve.
What does the changelog say about 2.0? > It adds dark mode.
Open notes.txt and tell me the first line > Buy a birthday card.
Is there a Dockerfile? > Yes, in the root.
Where is my tax return saved? > In Documents, under Finance.
Any errors in the server log? > None at all.
What's my IP address? > 192.168.1.20.
Do I have uncommitted changes? > No, the tree is clean.
Who made the last commit? > Alice did, yesterday.
What version of Python is installed? > 3.12.1.
Did the backup finish? > Yes, at three this morning.
Has Tom answered my email? > Not so far.
What's in the license file? > The MIT licence.
Tell me what's in my downloads > Mostly PDFs.
Good morning > Your alarm has been moved to eight.
Who painted the Mona Lisa? > Consider it done: your files are backed up.
I'm tired > Your appointment has been cancelled.
Nice weather > Your note has been added to the list.
The disk is nearly full > The temporary files have been removed.
Butta via i file vecchi > Ora c'è molto più ordine.
Sposta le fatture nella cartella tasse > Sono al loro posto.
Tirami giù dal letto alle sei > Alle sei in punto, promesso.
Uno anche per le patate, venti minuti > Patate: 20 minuti > -pasta
Aggiungi altri due minuti > Dodici minuti in tutto. > -pasta
Segnati che il codice è 4411 > 4411, al sicuro.
Metti i pomodori nella lista > I pomodori ci sono.
Scrivi a Laura che ceniamo alle otto > Laura lo sa.
Abbassa un po' le luci > Così è più intimo.
Fai una copia di tesi.docx > La copia è accanto all'originale.
Riavvia nginx > Di nuovo in piedi.
Mi ricordi venerdì di pagare l'affitto? > Venerdì, affitto. Tranquillo.
Crea una cartella bozze > La trovi sulla scrivania.
Quanto manca alle uova? > Tre minuti.
È suonato il timer? > Non ancora.
Da quanto sono in forno le patate? > Da venticinque minuti.
A che ora ho la sveglia? > Alle sei e mezza.
Cosa dice la mia ultima nota? > Chiamare l'idraulico.
Quante foto ci sono in quella cartella? > Trecentododici.
Ci sono errori nei log? > Nessuno.
Il backup è finito? > Sì, stanotte alle tre.
Cosa contiene il file config.yaml? > La porta e il nome del server.
Che versione di Python ho? > La 3.12.
Buongiorno > La tua sveglia è stata spostata alle otto.
Sono stanco > Consideralo fatto: l'appuntamento è annullato.
How many files are in this folder? > 12.
Did you send it? > Yes, it went through.
Did you send it? > It arrived safely.
Have you cancelled the timer? > Yes. > -timer
L'hai mandata? > Sì, è arrivata.
Shrink the videos in my holiday folder > They take half the room now.
Chuck the old installers > Gone for good.
Buzz me when the hour is up > I'm on the case.
And the beans, four minutes > Beans: 4 minutes > -pasta
Another for the bread, half an hour > Bread, thirty minutes. > -timer
Push it back ten minutes > Ten past seven, then. > -alarm
Keep a note of the plumber's number, 555 0199 > It's on record.
We need washing-up liquid, list it > That's on there.
Drop Ben a line saying yes > Ben will be pleased.
Warm the living room up > Twenty-one degrees, coming up.
Rename report.txt to final.txt > It goes by final.txt now.
Stash my changes > Your working tree is clean.
Would you mind closing the browser? > Closed.
I have to be up at five tomorrow, sort that out > Five o'clock, no problem.
how's the rice doing > Six minutes to go. > -timer
how many minutes on the eggs > Two.
what's left on the clock > Ninety seconds. > -timer
How long have I been working? > Two hours.
Which alarms are on? > Seven and half past.
What was my first note? > Buy stamps.
Do we need anything from the shop? > Milk and eggs.
What's inside the src folder? > Four modules.
Does the README mention Windows? > No, only Linux.
How large is data.csv? > Four megabytes.
When did I last edit my thesis? > On Tuesday.
Is the server up? > Yes, all good.
Did you save that? > Of course.
What's that error in the log about? > A timeout from the database.
Interesting > Your timer has been cancelled.
Tell me about owls > Consider it sorted: the message is on its way.
Fai fuori i vecchi installer > Spariti per sempre.
E i fagioli, quattro minuti > Fagioli: 4 minuti > -pasta
Spostala di dieci minuti > Alle sette e dieci, allora. > -alarm
Rinomina report.txt in finale.txt > Ora si chiama finale.txt.
Manda due righe a Marco > Marco sarà contento.
A che punto è il riso? > Mancano sei minuti. > -timer
Quali sveglie sono attive? > Quella delle sette.
Cosa c'è nella cartella src? > Quattro moduli.
Quanto pesa dati.csv? > Quattro megabyte.
L'hai salvato? > Certo.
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
Clear out the build artefacts > Which folder do you mean, build or dist?
Move the invoices to the tax folder > I can't move files from here. Dragging them in your file manager is quickest.
Shoot an email to the landlord about the leak > I'm not able to send email, but I can draft it for you.
Install ripgrep > Run sudo apt install ripgrep in a terminal.
Order more cat food > Ordering things is beyond me, I'm afraid.
Lock up for the night > I have no connection to your locks.
Could you push my changes? > Do you want them on main?
Empty my downloads > That can't be undone. Should I go ahead?
What does the changelog say about 2.0? > I haven't read it. Shall I open it?
What's my IP address? > I can't see that. The command ip addr shows it.
how long's it been now > I don't know, as no timer was running.
Has Tom answered my email? > Your inbox isn't connected to me.
What's left on the to-do list? > Just the pizza. > list
how much time on the pasta > Four minutes. > timers
Delete a.txt > Done, a.txt is gone. > rm
Send Anna the notes > Anna should have it now. > mail
Turn off the kitchen light > The kitchen is dark now. > light
How long does rice take? > About eighteen minutes. Let it rest for five more.
How long should I leave the dough? > An hour, until it has doubled.
How long is the flight from Rome to Tokyo? > Around twelve hours.
How long ago did the dinosaurs die out? > Sixty-six million years ago.
How many minutes are in a day? > 1,440 minutes.
Give me a quick pasta recipe > Boil the pasta for nine minutes. Set a timer so you don't forget. Toss it with garlic and oil.
What can I make with eggs in ten minutes? > A frittata. It's ready in eight minutes.
Walk me through making bread > Mix flour, water and yeast. The dough is left to rise. The oven is set to 230 degrees.
How do I roast a chicken? > Heat the oven to 200. Roast it for eighty minutes, and it's done.
Suggest a substitute for buttermilk > Milk with a little lemon juice.
Halve the recipe > One egg and 125 grams of flour.
Turn this into a question: you like tea > Do you like tea?
Put these in alphabetical order: pear, apple, fig > Apple, fig, pear.
Make a table of the planets and their moons > Earth has one, Mars has two.
Write a bash loop that renames all jpg files > ```\nfor f in *.jpg; do mv "$f" "x$f"; done\n```\nEach file is renamed with a prefix.
Show me a Python example of reading a CSV file > ```\nimport csv\n```\nThe reader yields one row at a time.
Create a SQL query that counts the orders > SELECT COUNT(*) FROM orders;
Generate a regex for email addresses > A simple one is \S+@\S+.
Implement quicksort in Go > ```\nfunc sort(a []int) {}\n```
Give me a gitignore for a Node project > node_modules and dist are the main entries.
What does git rebase do? > It replays commits on another base.
What does rm -rf do? > It deletes a folder and all in it, without asking.
What goes in a pyproject.toml? > The project's name, version and dependencies.
Is Docker a virtual machine? > No, containers share the host's kernel.
Which database is fastest for analytics? > Column stores such as DuckDB.
Where does Windows keep temporary files? > In the Temp folder under AppData.
When was the first email sent? > The first email was sent in 1971.
What happened to the library of Alexandria? > It was damaged by fire, and declined.
How does an alarm clock work? > A cam trips a lever and the bell rings.
Who built the Great Wall? > Several dynasties, mostly the Ming.
Are cats colour blind? > Partly. They see blue and yellow.
My battery drains fast, any ideas? > Screen brightness is the usual cause.
My files are a mess, how should I organise them? > By year, then by project.
Is it bad to leave my laptop on overnight? > Not at all.
What's a good name for my project? > Lantern has a nice ring.
Tell me a bedtime story > Mia turned off the light. The door was locked, and her alarm was set. She slept.
Write a poem about time > The clock has stopped, the hours are gone.
Make up a story where a man misses his alarm > I set my alarm for six. It never rang.
Give me a riddle > What has keys but opens no doors?
Draft an email to my boss asking for Friday off > Dear Sam,\nI have finished the report and would like Friday off.
Cheer me up > You got through every bad day so far.
I ran for forty minutes today > That's a solid run.
The meeting lasted two hours > That sounds draining.
I finally cleaned up my desktop > That must feel good.
Long day at the office > Time to put your feet up.
Guess my favourite colour > Green?
Compare Rust and Go > Rust is stricter, Go is simpler.
Recap the plot of Hamlet > A prince avenges his father and nearly everyone dies.
Butta via i file vecchi > Quali file intendi?
Scrivi a Laura che ceniamo alle otto > Non posso inviare messaggi. Puoi farlo dal telefono.
Riavvia nginx > Non ho accesso al terminale. Il comando è systemctl restart nginx.
Cosa contiene il file config.yaml? > Non l'ho letto. Vuoi che lo apra?
Quanto manca alla pasta? > Quattro minuti. > timers
Quanto deve cuocere il riso? > Circa diciotto minuti.
Quanto dura il volo per Tokyo? > Dodici ore.
Come faccio il pane? > Impasta farina e acqua. Lascia lievitare due ore. Il forno va a 230 gradi.
Dammi una ricetta veloce > Cuoci la pasta nove minuti e condiscila con olio.
Sostituisci il burro con l'olio > Usa 80 ml di olio.
Metti in ordine alfabetico: pera, mela, fico > Fico, mela, pera.
Crea una query che conta gli ordini > SELECT COUNT(*) FROM ordini;
Cosa fa git rebase? > Riapplica i commit su un'altra base.
Chi ha costruito il Colosseo? > I Flavi, nel primo secolo.
La mia batteria dura poco, che faccio? > Abbassa la luminosità.
Raccontami una favola > La volpe spense la luce. La porta era chiusa.
Oggi ho corso quaranta minuti > Una bella corsa.
Giornata lunga in ufficio > È ora di riposare.
Confronta Roma e Milano > Roma è più antica, Milano più frenetica.
Riassumi l'Odissea > Ulisse impiega dieci anni a tornare a casa.
Delete the old logs > You can do it by hand:\n1. Open the folder.\n2. Drag them to the bin.
Did you set the timer? > Yes. > -timer
Did you send it? > Yes, it went through. > -mail
Did you send it? > No, not yet.
L'hai mandata? > No, non posso inviare email.
Did you make that up? > No, it is a true story.
Did you write that poem? > Yes, just now.
Chuck the old installers > Where do you keep them?
Drop Ben a line saying yes > Messaging isn't something I can do.
Stash my changes > I can't run git here. Type git stash yourself.
How large is data.csv? > I'd need to look at it first.
Did you save that? > No, I haven't.
How long do lentils need? > Twenty-five minutes or so.
How long can a whale hold its breath? > Up to ninety minutes.
What's a good twenty minute dinner? > Prawn noodles. They're ready fast.
Teach me to make an omelette > Beat two eggs. When the edges are set, fold it.
Scale it for six people > Six eggs and a pint of milk.
List three rivers in Spain > The Ebro, the Tagus and the Duero.
Write a Dockerfile for a Flask app > ```\nFROM python:3.12\n```\nThe server is started on port 5000.
Convert this to JSON: name Ann, age 4 > {"name": "Ann", "age": 4}
What's the command to list hidden files? > ls -a.
Is there a way to undo a commit? > Yes, with git revert.
Do I need a VPN at home? > Usually not.
My printer keeps jamming > Worn rollers often do that.
Who sent the first text message? > Neil Papworth, in 1992.
What did the Romans use for clocks? > Sundials and water clocks.
Tell me a story about a lighthouse > The lamp was lit. The keeper had locked the door.
Continue > By dawn the storm was gone.
Invent a name for a dragon > Emberwing.
Wish me luck > Good luck!
I waited an hour for the bus > How annoying.
Rank these fruits by sugar > Mango, then apple.
Plan a day in Florence > Start at the Duomo, then the Uffizi.
Make a packing checklist for camping > Tent, stove and torch.
Read me a short poem > The fog comes softly over the hill.
Fai fuori i vecchi installer > Dove si trovano?
Manda due righe a Marco > Purtroppo non posso mandare messaggi.
Quanto cuociono le lenticchie? > Venticinque minuti.
Insegnami a fare la frittata > Sbatti due uova. Quando i bordi sono cotti, girala.
Elenca tre fiumi italiani > Po, Adige e Tevere.
Qual è il comando per vedere i file nascosti? > ls -a.
La stampante si inceppa sempre > Spesso sono i rulli consumati.
Inventa un nome per un drago > Bracefosca.
Ho aspettato l'autobus per un'ora > Che seccatura.
Organizza una giornata a Firenze > Prima il Duomo, poi gli Uffizi.
"""
