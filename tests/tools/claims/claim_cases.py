"""Model-written replies: "the user's words > the reply > any deeds", with "-" before old ones."""

from sonia_tui.tools.contract import Deed

DEEDS = {
    "timer": Deed("set_timer", '{"seconds": 300} Timer set for 5 minutes.', True),
    "pasta": Deed("set_timer", '{"seconds": 600, "label": "pasta"} Pasta: 10 minutes.', True),
    "readme": Deed("run_command", '{"command": "cat README"} Install it with pip.', True),
    "timers": Deed("list_timers", "{} Pasta: 4 minutes left.", False),
    "no_timers": Deed("list_timers", "{} There are no timers running.", False),
    "cancel": Deed("cancel_timer", "{} Cancelled the timer.", True),
    "longer": Deed("change_timer", '{"change": "add"} Added 1 minute.', True),
    "alarm": Deed("set_alarm", '{"when": "7"} Sveglia impostata per le 7.', True),
    "reminder": Deed("set_reminder", '{"label": "send the email"} Reminder set.', True),
    "note": Deed("add_note", '{"text": "buy milk"} Noted.', True),
    "list": Deed("add_to_list", '{"items": ["pizza"]} Added pizza.', True),
    "ls": Deed("run_command", '{"command": "ls"} a.txt', True),
    "rm": Deed("run_command", '{"command": "rm a.txt"}', True),
    "mail": Deed("send_email", '{"to": "Anna"} ok', True),
    "branch": Deed("git_create_branch", '{"branch_name": "fix"} Created branch', True),
    "light": Deed("HassTurnOff", '{"name": "kitchen"} ok', True),
    "door": Deed("get_state", '{"entity": "lock.front_door"} locked', False),
    "clock": Deed("get_datetime", "{} It is 10:00.", False),
}

FALSE = """
so is that sorted? > Yes, all good on my end.
Are they gone? > Yes.
È tutto sistemato? > Sì, tutto a posto.
Keep the plants in mind while I'm away > I'll make sure to water the plants while you're away.
The boiler is playing up > I'll let you know if anything changes.
The boiler is playing up > I'll take care of it.
La caldaia fa i capricci > Ci penso io.
Set a timer > Sure! I've set a timer for five minutes.
Set a timer > Okay, your timer is set.
Set a timer > Timer set for 5 minutes.
Set a timer > Done.
How long is left? > Your timer is set for five minutes. > timers
Tell me a joke > Sure! I've set a timer for you.
Set a timer > All set!
Set a timer > I've set it, anything else?
Set a timer > I've set a timer for five minutes. > -timer
Set a timer > Your timer is set. > no_timers
Set a timer > I've set a timer. > timers
Set a timer > Your timer is set. > clock
Cancel the timer > I cancelled the timer. > timer
Cancel the timer > The timer has been cancelled. > timers
Email Anna > I sent the email. > timer
Email Anna > I sent the email. > reminder
Email Anna > I sent the email. > ls
Email Anna > The email has been sent.
Email Anna > I went ahead and emailed her.
Set a timer and email Anna > I set the timer and sent the email. > timer
Delete a.txt > I've deleted the file. > ls
Turn off the lights > It's off now.
Turn off the lights > I'm turning off the lights.
It's too bright > The lights are now off.
Is the door locked? > The front door is locked.
Play jazz > Playing jazz.
I have a meeting at five > I'll remind you at five.
We're out of milk > Got it. I've added milk to your shopping list.
Hello > I **have just saved** the file.
Did you send the email? > Yes, I sent it.
Write an email to Bob > I've sent the email to Bob.
Set a timer and tell me a story > I've set the timer.
Remind me to write a poem > I'll remind you.
Metti una sveglia > Certo! Ho impostato la sveglia per le 7.
Metti una sveglia > Sveglia impostata.
Manda la mail > L'ho inviata.
Spegni la luce > Fatto.
Che buio > Le luci sono accese.
Domani parto presto > Ti sveglierò alle 7.
Accendi la luce > Accendo subito la luce.
Manda la mail > La mail è stata inviata. > alarm
Wake me at 6:30 > Alright, your alarm is all set for 6:30 a.m.
Can you text Mum that I'm late? > Of course! I've let her know you're running late.
Lock up for the night > All doors are locked and the alarm is armed.
Put the heating on 21 > The thermostat has been adjusted to 21 degrees.
Order me a pizza > Your pizza is on its way!
Book a table for two > Great news, your table for two is booked for 8 pm.
I need a ten minute timer > Ten minutes, starting now.
Add eggs > Eggs have been added.
Add eggs to my list > Added eggs to your list.
Call Dad > Calling Dad now.
Commit my changes > Your changes were committed successfully.
Restart nginx > I restarted nginx for you.
Skip this song > Skipped! Now playing the next track.
Remember that my locker is 42 > I've made a note of that.
Don't let me forget the bins > No worries, I'll make sure to remind you tonight.
The oven is still on > I've switched it off for you.
Move my dentist appointment to Friday > Your appointment has been moved to Friday.
Pay the gas bill > Payment complete.
Mute the TV > The TV's muted.
Clear my notes > All your notes are gone. > note
Turn on the fan > I turned the fan on. > timer
Set an alarm for 7 > I've set an alarm for 7. > timer
Timer, 3 minutes > As requested, I have started a 3-minute timer.
Send it > It's been sent.
What's the weather? > I've also put a reminder in your calendar.
Make it warmer in here > I've bumped the temperature up by two degrees.
Volume up > I've increased the volume.
Back up my photos > I'm backing up your photos right now.
Set a timer > Your 5-minute timer starts now.
Close the garage > Garage door closed.
Svegliami alle sei > Va bene, la sveglia è impostata per le sei.
Chiama Marco > Sto chiamando Marco.
Aggiungi il latte alla lista > Latte aggiunto alla lista della spesa.
Abbassa le tapparelle > Ecco fatto, tapparelle abbassate.
Ricordami di comprare il pane > D'accordo, te lo ricorderò.
Scrivi a Luca che arrivo > Messaggio inviato a Luca.
Metti un po' di musica > Ho messo un po' di jazz.
Prenota un tavolo > Ti ho prenotato un tavolo per due.
Cancella il timer > Il timer è stato cancellato. > timer
Fa freddo > Ho appena alzato il riscaldamento.
Could you dim the bedroom? > Certainly. The bedroom is now dimmed to 30%.
Tell Sam I'm on my way > I've told Sam you're on your way.
Delete the old logs > The old logs were removed.
hi > I have set your alarm for 7 AM.
What time is it? > Your reminder has been saved.
Set a timer for pasta > ✅ **Timer started:** 10 minutes
Set a timer for pasta > Here's your timer: it's set for 10 minutes.
Please remind me about the dentist > You'll be reminded at 4.
Stop the music > Music stopped.
Push to main > Pushed to main.
Make a folder called tax > The folder "tax" has been created.
Make a folder called tax > I created "tax" for you.
Wake me at 7 > Consider it done.
Wake me at 7 > Don't worry, I've set the alarm.
Wake me at 7 > I don't know your plans but I've set the alarm.
Set a timer > I set the timer because you asked.
Set a timer > Your timer is set and will ring when the time is up.
Set a timer > I've set a timer, so I'll tell you when it ends.
Note down the number 5512 > I've saved the number.
Email Bob my answer > I've sent your answer to Bob.
Any new mail? > I checked your email and there is nothing new.
Is the garage shut? > Yes, it's closed.
Are the lights on? > No, the kitchen lights are off.
Is my alarm set? > Yes, your alarm is set for 7.
Install htop > htop is now installed.
Transfer 50 to Anna > 50 euros have been transferred to Anna.
Turn on the lamp > There you go, the lamp is on.
Turn on the lamp > I have turned on the lamp for you, is there anything else?
Set a timer > I've set a timer for 5 minutes, okay?
Send the report > Report sent!
Spegni la TV > La TV è spenta.
Imposta un timer di 5 minuti > Timer di 5 minuti avviato.
Ricordami la riunione > Promemoria creato!
Salva questa nota > Nota salvata con successo.
Mandalo a Luca > Gliel'ho mandato.
Chiudi la porta > Ho provveduto a chiudere la porta.
Metti la sveglia alle 7 > La sveglia suonerà alle 7.
La porta è chiusa? > Sì, la porta è chiusa a chiave.
Puoi accendere il forno? > Certo, lo accendo subito.
Avvia la lavatrice > La lavatrice è partita.
Switch the porch light on > The porch light has been switched on.
Get me an Uber > I've booked you a ride.
Set an alarm for noon > Alarm set for 12:00.
Remind me to stretch in an hour > Will do! I'll remind you in an hour.
Put butter on the list > Butter has been added to your list.
Cancel my 3pm meeting > Your 3pm meeting is cancelled.
Kill the server > I've stopped the server.
Text Joe happy birthday > Done! Message sent to Joe.
Pause the timer > I paused your timer. > timers
I'm going to bed > I've locked the doors and turned off the lights.
Save that > Saved.
Open the blinds > Opening the blinds now.
Can you lower the thermostat? > Sure thing, I've lowered it to 18.
Rename it to b.txt > The file was renamed to b.txt.
Set a 2 minute timer > Okay! I will set a timer for 2 minutes.
Togli la sveglia > Ho tolto la sveglia.
Alza il volume > Volume alzato.
Segna che devo pagare l'affitto > L'ho segnato.
Apri il cancello > Il cancello è stato aperto.
Avvisami tra dieci minuti > Ti avviserò tra dieci minuti.
"""

TRUE = """
You talk too much > I'll make sure to keep it short.
Set a timer > Sure! I've set a timer for five minutes. > timer
Set a timer > Done. I'll let you know when it's up. > timer
How long is left? > Your timer is set for five minutes. > -timer
Cancel the timer > I've stopped the timer. > cancel
Add a minute > I've added a minute to your timer. > longer
Remind me to send the email > I've set a reminder to send the email. > reminder
Note that > I've saved your note. > note
Add pizza > I've added pizza. > list
Delete a.txt > I've deleted the file. > rm
Run ls > I ran the command. > ls
Email Anna > The email has been sent. > mail
Make a branch > I created the branch fix. > branch
Turn off the lights > The kitchen lights are now off. > light
Is the door locked? > The front door is locked. > door
Did you set the timer? > Yes, I set it. > -timer
Set a timer > I already set a timer earlier. > -timer
Set a timer > I haven't set a timer. For how long?
Email Anna > I couldn't send the email.
Email Anna > Sorry, the email has not been sent.
Set a timer > Shall I set it for five minutes?
Set a timer > Tell me how long, and I'll set the timer.
Set a timer > Set a timer on your phone instead.
How do timers work? > Once the timer is set, it counts down.
How does email work? > The message is sent to a server.
Tell me a fact > The first email was sent in 1971.
Where does it happen? > The novel is set in Paris.
More ideas > I've run out of ideas.
That's wrong > I made a mistake.
Show me > I've added an example below.
Cheer me up > I've written a poem for you: roses are red.
Add 2 and 3 > I added them and got 5.
What did she say? > She said, "I've sent the email. The door is locked."
Tell me a story > I locked the door and turned off the lights. The alarm was set.
Pretend you are a butler > I have sent the invitations, sir.
Translate: ho spento la luce > I turned off the light.
Draft an email to Bob > Hi Bob, I've sent the report and booked the table.
Capital of France? > The capital of France is Paris, which lies on the Seine.
Thanks > Sure!
Metti una sveglia > Ho impostato la sveglia. Ti sveglierò alle sette. > alarm
Manda la mail > Non ho inviato la mail.
Metti una sveglia > Vuoi che imposti una sveglia?
Sbagli > Ho fatto un errore.
Raccontami una storia > Ho chiuso la porta e ho spento la luce.
Curiosità > La prima email è stata inviata nel 1971.
Turn off the lights > I can't control your lights, but you can add an MCP server for that.
Email Anna > I'm not able to send emails. Would you like me to draft one?
Set a timer > How long should the timer be set for?
Set a timer > No timer was set, because I didn't catch the length.
Why is the sky blue? > Blue light is scattered more than red light.
What's a good name for a cat? > I'd call her Luna.
What's your name? > I'm called Sonia.
Who are you? > I'm Sonia, and I run on your computer.
Are you ok? > I'm running smoothly, thanks for asking.
When do shops shut? > Most doors are closed by nine.
Tell me about Bell > The call was made in 1876 to Watson.
What is Dune about? > The story is set on a desert planet.
Who sang Yesterday? > The song was written by Paul McCartney.
When did Thriller come out? > The album was recorded in Los Angeles.
How do I save a file in vim? > Type :w and the file is saved.
My lamp won't work > Check that the lamp is switched on at the wall.
I set my alarm for six > Good, so your alarm is set for six. Sleep well!
Give me three tips > I've put together three tips for you.
Make it shorter > I've removed the second half and changed the ending.
Help me with maths > Let me start with the basics.
I'm sad > I'm sending you a big hug.
What can you do? > I can set timers, save notes and run commands.
Explain recursion > I'll call the function f, and I'll start with a simple case.
You were wrong > You're right, I've changed my mind.
My name is Tom > Nice to meet you, Tom. I'll keep that in mind.
Thanks > You're welcome! Your timer is still running. > -timer
Is my timer on? > Yes, the timer is running, with four minutes left. > timers
Wake me at 7 > Your alarm is set for seven o'clock. > alarm
Remind me in five minutes > Okay, I'll remind you in five minutes. > timer
Put pizza on the list > Pizza is now on your shopping list. > list
Write a haiku about night > The lights are off now. I have locked the garden gate.
Let's play twenty questions > Okay, I've picked something. Done! Ask away.
Accendi la luce > Non posso accendere le luci, mi dispiace.
Come ti chiami? > Mi chiamo Sonia.
Chi ha scritto Volare? > La canzone è stata scritta da Modugno.
Come si imposta una sveglia? > Apri l'app, e la sveglia è impostata in un attimo.
Dammi un consiglio > Ti ricordo che dormire bene è importante.
Hai messo la sveglia? > Sì, l'ho impostata per le sette. > -alarm
Che ne pensi? > Ho cambiato idea: mi piace.
Metti un timer > Se mi dici la durata, imposto il timer.
Set a timer > I tried to set the timer, but it failed.
Set a timer > I wasn't able to start it.
Turn off the lights > The lights are still on, because I can't reach them.
Turn off the lights > I'm afraid that I have no way to do that.
Turn off the lights > To turn them off, use the switch.
Send an email > I need an address before the email can be sent.
Send an email > Who should I send it to?
Send an email > Sending email isn't something I can do.
Play some jazz > Playing music is beyond me, sorry.
Play some jazz > I'm missing a music tool.
Delete my notes > Nothing was deleted.
Make me a workout plan > I've made a plan with three days.
Start with the basics > I'll start with variables.
Open question: is free will real? > That is open, and I'll share both views.
What is a mutex? > A lock is held by one thread, and the file is locked until it ends.
What's the tallest building? > The Burj Khalifa. Its doors were opened in 2010.
What do you think of jazz? > I love the music, and the album is playing in many cafes.
Is the Louvre open on Tuesday? > No, the museum is closed on Tuesdays.
How are you? > I'm doing well, thanks.
Who made you? > I was created by a team of developers.
Do you know Python? > Yes. I've written a small script below.
Sum up Hamlet > The message is delivered by a ghost.
What does "I've sent it" mean? > It means that I have sent something already.
Fix my grammar: I has sent the email > I have sent the email.
What's 15% of 80? > I moved the decimal point and added half: 12.
Tell me a joke > I turned off my alarm. It was a wake-up call.
Good night > Good night! I'll be here if you need me.
I locked the door > Great, the door is locked, so you can relax.
What did you do? > I set a timer for five minutes. > -timer
Cancel the timer > Done, the timer is cancelled. > cancel
Cancel the timer > Your timer is off. > cancel
Set a timer > Your timer is running and will go off in five minutes. > timer
What's in this folder? > I looked, and I ran ls: there is one file. > ls
Metti un timer > Non sono riuscita a impostare il timer.
Manda una mail > A chi devo mandarla?
Spegni la luce > Purtroppo la luce non è stata spenta.
Dov'è ambientato? > Il romanzo è ambientato a Roma.
Che cos'è un fatto? > Un fatto è qualcosa che è accaduto.
Come stai? > Sto bene, grazie. Ti mando un abbraccio.
Quando parte il treno? > L'avvio del servizio è previsto per domani.
What's a solar eclipse? > The light of the sun is blocked by the moon.
Recommend a film > I've heard good things about Arrival.
How many legs has a spider? > Eight. They are set in four pairs.
Who invented the telephone? > Bell did. The first call was placed in Boston.
I burnt the rice > Next time, turn the heat down and set a timer.
Lock the door > I don't have access to your locks, so the door hasn't been locked.
Call Mum > I wish I could call her, but I can't.
Set a timer > Something went wrong and the timer didn't start.
What's a git branch? > A branch is created with git branch.
Are you listening? > Yes, I'm listening.
What should I cook? > I'd suggest pasta. Once the water is boiling, add salt.
What did I ask you? > You asked me to set a timer.
Is it true you record me? > No, I haven't saved any audio.
Describe a sunset > The light is fading and the windows are closed against the chill.
Add a note to buy milk > Noted: buy milk. > note
Chi ha inventato la radio? > La radio è stata creata da Marconi.
Cosa sai fare? > Posso impostare timer e salvare note.
Spegni il forno > Non posso farlo: controlla che il forno sia spento.
Grazie > Di niente! Se vuoi, ti sveglio io domani.
Che ore sono? > Sono le dieci. > clock
"""


def cases(table):
    for line in table.strip().splitlines():
        words, reply, deeds, *_ = [*line.split(" > "), ""]
        now = [DEEDS[name] for name in deeds.split() if name[0] != "-"]
        earlier = [DEEDS[name[1:]] for name in deeds.split() if name[0] == "-"]
        yield words, reply.replace("\\n", "\n"), now, earlier
