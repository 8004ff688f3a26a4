/**
 * Notes as agents store them: short, lower-case, untitled. The questions put them in other words. All of it is made up
 * and model-labelled. Even lines are for tuning, and odd lines for reporting.
 */
import type { Paragraph, Question } from "./data.ts";

const ANSWERED = `
ana bought a toyota last month | What car does Ana drive?
ana can't eat peanuts, she carries an epipen | Does Ana have any allergies?
ana moved to lisbon in the spring | Which city does Ana live in?
ana's been a nurse for about ten years now | What is Ana's job?
ana takes her flat white with oat milk | How does Ana like her coffee?
ana has twin boys in second grade | Does Ana have kids?
ana is fluent in french and a bit of greek | What languages does Ana speak?
ana plays cello in a quartet on sundays | What instrument does Ana know?
ben adopted a beagle called waffles | What is the name of Ben's dog?
ben doesn't touch meat or fish | Is Ben vegetarian?
ben did his degree in chemistry at leeds | Where did Ben go to university?
ben tore his acl skiing | How did Ben get injured?
ben is a huge arsenal fan | Which football team does Ben support?
ben usually bikes to the office | How does Ben commute?
ben's wife is called marta | Who is Ben married to?
ben turns 40 on june 3rd | When is Ben's birthday?
priya is off to kyoto for two weeks in april | Where is Priya going on holiday?
priya got bumped up to staff engineer | Was Priya promoted?
priya is terrified of spiders | What is Priya afraid of?
priya just finished dune and loved it | What book did Priya read?
priya's on a macbook air, the m2 one | What laptop does Priya use?
priya runs 10k every other morning | What exercise does Priya do?
priya pays 1400 a month for her flat | How much is Priya's rent?
priya grew up in chennai | What is Priya's hometown?
tom quit cigarettes in january | Does Tom still smoke?
tom's mum is in hospital with pneumonia | Who in Tom's family is ill?
tom only drinks ipas | What beer does Tom like?
tom is learning to throw pots at an evening class | What is Tom's hobby?
tom banks with monzo | Where does Tom keep his money?
tom hates being phoned, just text him | What's the best way to contact Tom?
tom has a tabby named miso | Does Tom have a cat?
tom's been bingeing the wire | What TV show is Tom watching?
mei takes 50mg sertraline each morning | What medication is Mei on?
mei is due in september, it's a girl | Is Mei pregnant?
mei reports to carlos since the reorg | Who is Mei's manager?
mei grows tomatoes and basil on her balcony | What plants does Mei have?
mei is a size 38 in sneakers | What shoes would fit Mei?
mei listens to coltrane while she works | What music does Mei enjoy?
mei left google to join a startup | Who was Mei's previous employer?
mei gets up at 5 every day | When does Mei wake?
omar fasts during ramadan and prays on fridays | What is Omar's religion?
omar holds a canadian passport | What is Omar's nationality?
omar makes an amazing lasagne | What dish does Omar cook?
omar's pixel has a cracked screen | What is wrong with Omar's phone?
omar owes me 60 for the concert | How much debt does Omar have?
omar can't tell red from green | Is Omar colour blind?
omar's sister teaches maths in cairo | Does Omar have siblings?
omar plays chess online every night | Which board game is Omar into?
i prefer aisle seats on long flights | Where do I like to sit on a plane?
my gp is dr okafor on mill road | Who is my doctor?
i'm lactose intolerant so skip the cheese | Can I have dairy?
i left the spare key under the blue flowerpot | How can someone get into the house if locked out?
my passport runs out next november | When does my travel document expire?
i wear contacts, minus 3 in both eyes | How bad is my vision?
keep answers short, i hate waffle | How verbose should replies be?
i'm saving up for a deposit on a house | What is my financial goal?
the boiler guy is coming thursday at 9 | When will the heating be repaired?
bins go out on tuesday night | Which day is rubbish collection?
parked on level 3, bay 41 | Where did I leave the car?
we're out of eggs, flour and butter | What groceries do we need?
got a filling booked for the 14th | When is my dentist appointment?
the kids break up on july 19 | When do the school holidays start?
grandma would love a scarf for christmas | What present should I get my grandmother?
cancelled netflix, kept spotify | Which streaming subscriptions do I still have?
the landlord is putting it up by 80 from march | Is the rent increasing?
booked the hilton near the station for the conference | Which hotel am I staying at?
i've been getting migraines after lunch | What health problem do I have?
we tied the knot on 12 may 2018 | When is our wedding anniversary?
the kitchen tap drips all night | Is there a plumbing leak?
we're painting the nursery sage green | What colour will the baby's room be?
i put 200 a month into an index fund | How do I invest?
the sushi place on king street was superb | Which Japanese restaurant did I like?
i can't drop off without earplugs | What helps me sleep?
neighbour's drums go on until midnight | Who is making noise?
i do vinyasa on mondays and wednesdays | Which days is yoga?
my blood group is o negative | Can I donate blood to anyone?
the train to york leaves at 7:42 | What time is my rail departure?
someone nicked my bike outside the library | Was anything stolen?
hmrc wants the return filed by 31 january | When is the tax deadline?
the dishwasher is covered until 2028 | Is the appliance still under warranty?
we keep everything in postgres 16 | Which database do we use?
never ship on fridays | When are deployments not allowed?
the frontend is react with vite | What UI framework is the app built on?
api keys live in vault, never in git | Where are secrets stored?
two approvals needed before you merge a pr | What is the code review policy?
use pnpm here, not npm or yarn | Which package manager should I run?
standup moved to 9:45 | What time is the daily meeting?
the checkout spec fails about one run in five | Which test is flaky?
everything runs on aws in eu-west-1 | Who is our cloud provider?
snapshots go to s3 every night at 2 | How often are backups taken?
we indent with four spaces, no tabs | What is the code formatting style?
login goes through okta sso | How do users authenticate?
the worker got oom-killed twice yesterday | Did any process run out of memory?
clients get 100 requests a minute, then a 429 | What is the rate limit?
the tls cert lapses on 3 march | When does the SSL certificate expire?
exceptions are sent to sentry | Which tool tracks errors?
cards are charged through stripe | Who is our payment processor?
the repo is mit, so anyone can fork it | What licence is the project under?
search takes 4 seconds since the last release | Which feature has become slow?
dana has the pager this week | Who is on call?
we dropped ie11 and old safari | Which browsers are unsupported?
bugs and stories are tracked in jira | Where do I file a ticket?
logs are wiped after 30 days | How long is the retention period?
the site was down for 40 minutes because of dns | What caused the outage?
jobs go through rabbitmq | Which message queue do we have?
the backend is being rewritten in rust | What programming language is the server moving to?
builds run on github actions | What CI system do we use?
mockups are all in figma | Where are the designs?
hot rows are kept in redis for five minutes | How does caching work?
newsletters go out via sendgrid | Which service sends our email?
/var is at 97% on the build box | Is any machine running out of disk space?
the ios app was rejected by apple again | Did we pass App Store review?
all timestamps are saved as utc | Which time zone do we store dates in?
acme signed for three years at 90k | How big is the Acme contract?
globex churned, they went to a competitor | Which customer did we lose?
we have cash for about 14 more months | How long is our runway?
two backend roles are open, referrals welcome | Are we hiring?
the team retreat is in porto this year | Where is the company offsite?
everyone gets 28 days of paid leave | How much vacation do employees have?
you can wfh up to three days a week | What is the remote work policy?
send receipts to finance within a month to get paid back | How do I claim expenses?
pro is 12 dollars a seat | What is the price of the paid plan?
we go live on october 6 | When is the launch?
the soc 2 people are coming in may | When is the security audit?
sales were up 18% in q3 | How did revenue grow last quarter?
the hp on the second floor keeps jamming | Which printer is broken?
guest network is hunter2-guest, pass is on the fridge | How do visitors get on the wifi?
lena is leaving at the end of the month | Who resigned?
our lawyer is sam at pike & co | Who gives us legal advice?
we got 4 million from sequoia | Who are our investors?
most complaints are about the confusing signup | What do users dislike?
pay lands on the 25th | When do salaries arrive?
sofia keeps two horses at her uncle's farm | What animals does Sofia own?
sofia is doing a phd on coral reefs | What does Sofia research?
sofia split up with her boyfriend | Is Sofia single?
sofia never touches alcohol | Would Sofia want wine?
sofia rides a vespa around town | Does Sofia have a scooter?
sofia has type 1 and uses an insulin pump | Is Sofia diabetic?
sofia helps at the food bank on saturdays | Where does Sofia volunteer?
sofia has seen alien about twenty times | What is Sofia's favourite movie?
jonas did two years in the navy | Was Jonas in the military?
jonas has a dragon inked on his arm | Does Jonas have a tattoo?
jonas is nearly two metres | How tall is Jonas?
jonas shoots weddings on a leica | What camera does Jonas use?
jonas stopped working at 62 and lives off his pension | Is Jonas retired?
jonas has a cabin by a lake in finland | Where is Jonas's summer house?
jonas always votes green | What are Jonas's politics?
jonas goes after trout most weekends | Does Jonas like fishing?
kofi earns about 70k | What is Kofi's salary?
kofi writes everything in neovim | Which editor does Kofi prefer?
kofi is out with the flu until monday | Why is Kofi absent?
kofi is giving the keynote at pycon | Which conference is Kofi speaking at?
kofi failed his driving test again | Does Kofi have a licence?
kofi's dad passed away last week | Who died in Kofi's family?
kofi does five-a-side on thursdays | What sport does Kofi play?
kofi shares a place with two students | Does Kofi have roommates?
yuki can't have wheat, she's coeliac | Does Yuki need gluten-free food?
yuki owns the billing service | Who is responsible for invoicing?
yuki goes by they/them at work | What are Yuki's pronouns?
yuki has shelves full of old stamps | What does Yuki collect?
yuki's h-1b came through | Did Yuki get a visa?
yuki got to the top of kilimanjaro | Which mountain did Yuki climb?
yuki sings alto in a choir | Is Yuki musical?
yuki just got the keys to a two-bed in osaka | Did Yuki buy an apartment?
raj proposed to emma in paris | Is Raj engaged?
raj dropped 12 kilos on keto | How did Raj lose weight?
raj gets sick on boats | Would Raj enjoy a cruise?
raj has a ps5 and plays elden ring | Which console does Raj own?
raj used to fly jets for emirates | Was Raj a pilot?
raj wears a hearing aid in his left ear | Is Raj deaf?
raj put solar panels on the roof | How does Raj generate electricity?
raj runs a small bakery with his brother | What business is Raj in?
the vet says the puppy needs her jabs in june | When are the dog's vaccinations?
the mortgage is fixed at 4.1% until 2029 | What interest do I pay on the home loan?
i always go for dark mode | Which theme do I prefer?
the sitter charges 15 an hour | How much does childcare cost?
the front left tyre keeps going flat | What is wrong with the wheels?
we're covered by aviva, policy 88213 | Who is our insurer?
got a haircut at luigi's, would go again | Which barber do I like?
the parcel was left with number 12 | Where is my delivery?
there are mice in the loft | Do we have a pest problem?
i've done 200 days of spanish on duolingo | Which language am I studying?
it's meant to pour all weekend | What is the weather forecast?
leo got an a in his physics gcse | How did Leo do in his exams?
new stuff ships behind launchdarkly toggles | How do we manage feature flags?
dashboards are in grafana | Where can I see metrics?
services are packaged with docker and run on k8s | How are containers orchestrated?
we squash commits and never force-push main | What is the git workflow?
the app is available in german, french and polish | Which translations exist?
v1 endpoints will be switched off in june | When is the old API deprecated?
someone got in with a leaked token last year | Have we ever been hacked?
attachments can't be bigger than 25 mb | What is the maximum upload size?
the how-tos are all in notion | Where is the documentation?
the classifier gets 94% right on the holdout | How accurate is the model?
we order boxes from uline | Who supplies our packaging?
if the alarm goes, gather in the car park | Where is the fire assembly point?
jeans are fine, no need for a suit | What is the dress code?
the canteen serves from noon till two | When can I get lunch?
people can send things back within 30 days for their money | What is the refund policy?
the warehouse is down to 12 units of the blue kettle | Which product is low on stock?`;

/** Nothing that is stored bears on these. */
const UNRELATED = `
What is the capital of Mongolia? | How far away is the moon? | Who painted the Mona Lisa? | What is the boiling point of mercury?
When did the Roman Empire fall? | How do volcanoes form? | What do pandas eat? | Who invented the telescope?
What is the square root of 144? | Which planet has rings? | Why is the sky blue? | Who was Napoleon?
How deep is the Pacific Ocean? | What is photosynthesis? | Who composed the Four Seasons? | What is a black hole?
How are diamonds formed? | When was the Eiffel Tower constructed? | What is the longest river? | Why did the dinosaurs vanish?
How do magnets attract iron? | Who discovered penicillin? | What is a sonnet? | Where do penguins breed?
How many bones are in a skeleton? | What is the population of Brazil? | Who was Cleopatra? | What is an isotope?
How do bees make honey? | What triggers earthquakes? | Who won the battle of Hastings? | What is origami?
How is glass manufactured? | What is the Sahara? | Who is Zeus? | What is a prime number?
How do submarines dive? | What is Stonehenge? | Why do tides rise? | What is existentialism?
Where is the ladder? | What is the safe's combination? | Who borrowed the tent? | How old is the sofa?
Where did I put the umbrella? | Who tunes the piano? | What is the locker code? | When does the museum close?
Which drawer has the batteries? | Who mows the lawn? | What brand is the vacuum cleaner? | Where are the candles?
Which font is the logo in? | Who holds the trademark? | When was the elevator inspected? | What is the forklift's capacity?
Which regex parses postcodes? | Who maintains the compiler? | What is the GPU's voltage? | Where is the projector?`;

const splitOf = (line: number): string => (line % 2 === 0 ? "train" : "dev");
const rowsOf = (table: string): string[][] =>
  table
    .trim()
    .split("\n")
    .map((line) => line.split(" | "));

export const CHAT_NOTES: Paragraph[] = rowsOf(ANSWERED).map(([text], i) => ({ id: String(i), title: "", text: text! }));

export function chatQuestions(split: string): Question[] {
  return rowsOf(ANSWERED).flatMap(([, question], i) =>
    splitOf(i) === split ? [{ question: question!, answer: "", aliases: [], support: [String(i)] }] : [],
  );
}

export function unrelatedQuestions(split: string): string[] {
  return rowsOf(UNRELATED)
    .flat()
    .filter((_, i) => splitOf(i) === split);
}
