"""What the check knows about words: which mean the same, which are opposites, and which only frame a fact."""

from functools import lru_cache

from footnoter.core.words import DOCUMENT_WORDS, STOP_WORDS, stem

_STEM_LETTERS = 7
_SYNONYMS = """rise rose risen increase grow grew grown growth climb raise jump up surge
    ,fall fell fallen decrease decline drop dropped shrink shrank reduce reduction down cut
    ,revenue sales turnover,income earnings profit earn,cost price fee charge expense expenditure spend spent
    ,pay paid payment payable,buy bought purchase acquire acquisition,sell sold divest,repurchase buyback
    ,employee employ staff worker workforce headcount personnel,people person individual,salary wage
    ,participant respondent enrol enroll,child children kid,woman women female,man men male,customer client
    ,doctor physician,weight weigh mass heavy,length long,height tall,width wide,depth deep,speed velocity
    ,noise loud sound,capacity hold held volume,temperature hot warm,begin began begun start commence
    ,end finish expire expiry conclude,build built construct,found founder establish,launch release introduce
    ,lead led head chair direct director,typical typ,nominal nom
    ,manufacture produce producer production output,warranty warrant guarantee
    ,allow permit permissible,require mandatory compulsory obligatory necessary,approve approval authorise authorize
    ,big large,biggest largest greatest,daily day,weekly week,monthly month
    ,annual annually yearly year annum,hourly hour
    ,send sent dispatch,show shown,write wrote written author,fund finance sponsor,store storage keep kept
    ,deliver delivery ship shipment,repair fix,inspect inspection check,replace replacement,notify notice
    ,cancel cancellation,refund reimburse,dose dosage,drug medicine medication,car vehicle,lose lost loss
    ,death die died mortality,average mean avg,backup backed,headquarters headquartered
    ,late overdue,choose chose chosen select
    ,win won,meet met,leave left,teach taught,depart departure,arrive arrival,apply application,fly flew flown flight
    ,consume consumption draw,renew renewal,respond response reply,withdraw withdrawal,remove removal
    ,drawn drew,hang hung,break broke broken,bring brought,catch caught,drive drove driven,eat ate eaten,run ran
    ,see saw seen,lend lent,speak spoke spoken,throw threw thrown,wear wore worn,seek sought,feed fed,freeze frozen"""
_PLACES = """europe european,asia asian,africa african,australia australian,austria austrian,britain
    british,canada canadian
    ,china chinese,denmark danish,finland finnish,france french,germany german,greece greek,india indian,ireland irish
    ,italy italian,japan japanese,korea korean,mexico mexican,netherlands dutch,norway norwegian,poland polish
    ,portugal portuguese,brazil brazilian,russia russian,spain spanish,sweden swedish
    ,switzerland swiss,turkey turkish"""
# No two words of a group can stand for each other.
_CONTRASTS = """rise fall,before after,earlier later,highest lowest,higher lower,largest smallest,larger smaller
    ,longest shortest,longer shorter,faster slower,fastest slowest,best worst,better worse,most least,more less
    ,more fewer,oldest youngest,oldest newest,older younger,earliest latest,first second third fourth
    ,income loss,gain loss,surplus deficit,import export,buy sell,open close,begin end,indoor outdoor
    ,inside outside,inner outer,internal external,input output,inlet outlet,upload download,front rear
    ,north south east west,northern southern eastern western,gross net,basic diluted,asset liability
    ,positive negative,accept reject,approve reject,agree refuse,enable disable,public private,man woman,adult child
    ,summer winter spring autumn,morning afternoon evening,weekday weekend,urban rural,domestic foreign
    ,depart arrive,wet dry,clockwise anticlockwise counterclockwise,improve worsen,win lose,strong weak
    ,monday tuesday wednesday thursday friday saturday sunday,landlord tenant,buyer seller,buyer supplier
    ,lessor lessee,licensor licensee,lender borrower,plaintiff defendant,average median,peak average"""
_FRAMING = """according follow account posted measure answer approx around based called come came consist contain
    describe feature furthermore given however include indicate
    instead known list made make mention moreover note offer overall provide reported get got
    said say source specified specifies state take took taken therefore thus
    use whereas yes per value amount number period time fiscal stood stand reach record almost within
    versus vs compared company every go went set figure equal whether upon either unless via shown"""
# Ordinary words that open sentences, and that no ending gives away.
_OPENERS = """access air alcohol area bag board body break budget budget care cash change city class coal code
    control count cover credit crew data date debt demand design diesel energy entry equity error exam fare
    food fuel gas goodwill group growth guest half health heat help home house interest item job land level
    light limit load loan lunch breakfast margin market model money oil order output pain part plan plant
    policy power range rate rent rest risk room rule safety score share site size snow soil space steel stock
    study supply support survey system task tax team term test today total traffic travel trust type unit
    use waste water wind work yield full free high low new old short small standard premium regular early
    without among across although despite since unlike last next several please avoid call allow
    wait ip id pc tv ac dc led lcd ok"""
_ORDINARY_ENDINGS = ("ly", "ing", "ed", "s", "ion", "ment", "ity", "ance", "ence", "ure", "age", "ive", "ship",
                     "al", "able", "ory", "ery", "ncy", "ic", "ant", "ent")  # fmt: skip

_SAME = {
    stem(word): stem(group.split()[0])
    for group in f"{_SYNONYMS},{_PLACES}".split(",")
    for word in group.split()
}


@lru_cache(maxsize=50_000)
def key_of(word: str) -> str:
    """One spelling for a folded word, its inflections, its British form and its synonyms."""
    stemmed = stem(word)
    if stemmed not in _SAME and len(word) > 5:
        for british, american in (
            ("isa", "iza"),
            ("ise", "ize"),
            ("ising", "izing"),
            ("our", "or"),
            ("tre", "ter"),
        ):
            word = word[:3] + word[3:].replace(british, american)
        stemmed = stem(word)
    return _SAME.get(stemmed, stemmed)[:_STEM_LETTERS]


def keys_of(words: str) -> frozenset[str]:
    return frozenset(map(key_of, words.split()))


_FRAMING_STEMS = frozenset(map(stem, [*_FRAMING.split(), *DOCUMENT_WORDS]))
_GROUPS = [keys_of(group) for group in _CONTRASTS.split(",")]
OPPOSITES = {
    key: frozenset().union(*(g for g in _GROUPS if key in g)) - {key} for group in _GROUPS for key in group
}
RISE, FALL, LOSS, TOTAL, BEGIN, END = map(key_of, ("rise", "fall", "loss", "total", "begin", "end"))
# These tell one figure from another, but a sentence is no worse for adding them.
OPTIONAL = keys_of("total year rise fall before after more less most least require allow")
_COMMON = keys_of(f"{_SYNONYMS} {_CONTRASTS} {_OPENERS}".replace(",", " "))
# Their stems are words that matter, such as "current" and "equipment".
_FRAMING_WORDS = frozenset(
    [
        "additionally",
        "approximately",
        "currently",
        "equipped",
        "finally",
        "information",
        "namely",
        "nearly",
        "respectively",
        "roughly",
        "specifically",
        "goes",
        "among",
    ]
)
PARTIES = keys_of("landlord tenant buyer seller supplier lessor lessee licensor licensee lender borrower")
_TELLING_STOP_WORDS = frozenset({"before", "after", "more", "most", "other", "further"})


@lru_cache(maxsize=50_000)
def content_key(word: str) -> str:
    """Empty for a word that says nothing by itself."""
    if word in _TELLING_STOP_WORDS:
        return key_of(word)
    if word in ("pre", "post"):
        return key_of("before" if word == "pre" else "after")
    if word in ("lowered", "lowers", "lowering"):
        return FALL
    return (
        "" if word in STOP_WORDS or word in _FRAMING_WORDS or stem(word) in _FRAMING_STEMS else key_of(word)
    )


def is_ordinary(word: str) -> bool:
    """Whether a capital at the start of a sentence is likely to be only that."""
    return word.endswith(_ORDINARY_ENDINGS) or key_of(word) in _COMMON
