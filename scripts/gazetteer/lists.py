"""What no source gives: the languages that count, usual short names, and phrases that only look like places."""

from rosewire_shared.places.gazetteer import COUNTRY, REGION, TOWN

# Each language's rough share of microblog posts, and its speakers in millions.
WORD_LISTS = {
    **{"en": (40, 450), "es": (12, 450), "pt": (7, 220), "id": (5, 200), "fr": (4, 90), "tr": (2, 80)},
    **{"de": (2, 95), "it": (2, 60), "nl": (1, 23), "fil": (1, 90), "pl": (0.5, 38), "sv": (0.3, 10)},
    **{"ca": (0.2, 8), "vi": (0.2, 90), "ms": (0.5, 30), "ro": (0.1, 20), "fi": (0.1, 5), "cs": (0.1, 10)},
    **{"ru": (3, 150), "uk": (0.5, 40), "ar": (5, 300), "fa": (0.5, 80), "ur": (0.3, 100), "he": (0.2, 8)},
    **{"zh": (10, 1300), "ja": (8, 125), "ko": (2, 50), "hi": (0.5, 500), "el": (0.2, 11), "bn": (0.1, 200)},
}
# Vietnamese is left out, as its names for other countries are runs of short words, such as "Tô gô".
LANGUAGES = (*(language for language in WORD_LISTS if language != "vi"), "th", "zh_Hant")

# The scripts of each language, other than Latin, as the first word of their characters' Unicode names.
SCRIPTS = {
    "CYRILLIC": ("ru", "uk", "be", "bg", "sr", "mk", "kk"),
    "ARABIC": ("ar", "fa", "ur"),
    "CJK": ("zh", "ja"),
    "KATAKANA": ("ja",),
    "HIRAGANA": ("ja",),
    "HANGUL": ("ko",),
    "THAI": ("th",),
    "HEBREW": ("he",),
    "GREEK": ("el",),
    "DEVANAGARI": ("hi",),
    "BENGALI": ("bn",),
}

GENERIC_WORDS = (
    *("province", "provincia", "region", "state", "estado", "governorate", "prefecture", "department"),
    *(
        "departamento",
        "district",
        "county",
        "municipality",
        "oblast'?",
        "kra[yij]",
        "sheng",
        "shi",
        "zizhiqu",
    ),
    *("autonomous", "voivodeship", "muhafazat", "wilaya", "division", "parish", "canton", "republic"),
)
# A region with only such words in its name is one of dozens.
VAGUE_WORDS = (
    *(
        "north",
        "south",
        "east",
        "west",
        "northern",
        "southern",
        "eastern",
        "western",
        "central",
        "centre",
        "centro",
    ),
    *(
        "nord",
        "sud",
        "est",
        "ouest",
        "norte",
        "sur",
        "sul",
        "national",
        "nacional",
        "capital",
        "federal",
        "upper",
    ),
    *("far", "coast", "littoral", "islands"),
)
LOCATIVES = ("in", "near", "en", "em", "à", "di", "nel", "nella", "в", "во", "под", "في", "در", "在", "位于")

# Where GeoNames' own name is not the usual English one.
LABELS = {
    **{"Köln": "Cologne", "Makkah": "Mecca", "Madinah": "Medina", "Nizhniy Novgorod": "Nizhny Novgorod"},
    **{"Latium": "Lazio", "Basilicate": "Basilicata", "Baden-Wuerttemberg": "Baden-Württemberg"},
    **{"Castille-La Mancha": "Castilla-La Mancha", "Castille and Leon": "Castile and León"},
    **{"Rhone-Alpes": "Auvergne-Rhône-Alpes", "Tibet Autonomous Region": "Tibet", "NCT": "Delhi"},
}
# ISO writes Russia's regions in Latin letters, and has few of them in Russian. These pairs turn them back.
_PAIRS = (
    "shch:щ skiy:ский aya:ая zh:ж kh:х ts:ц ch:ч sh:ш yu:ю ya:я ye:е ay:ай oy:ой a:а b:б v:в g:г d:д e:е z:з i:и "
    "k:к l:л m:м n:н o:о p:п r:р s:с t:т u:у f:ф y:ы ':ь"
)
CYRILLIC = dict(pair.split(":") for pair in _PAIRS.split())

# The countries whose people write a region's ISO code after a town.
POSTAL_COUNTRIES = ("US", "CA", "AU", "BR")
OTHER_NAMES = {
    (
        "US",
        COUNTRY,
        "United States",
    ): "US,U.S.,USA,U.S.A.,EEUU,EE.UU.,EUA,США,America,United States of America,Америка,أمريكا,米国,アメリカ",
    ("GB", COUNTRY, "United Kingdom"): "UK,U.K.,Britain,Great Britain,Gran Bretaña,Grande-Bretagne,بريطانيا",
    ("AE", COUNTRY, "United Arab Emirates"): "UAE,ОАЭ,الإمارات,阿联酋",
    ("SA", COUNTRY, "Saudi Arabia"): "KSA,Saudi,السعودية,沙特",
    ("CD", COUNTRY, "Democratic Republic of the Congo"): "DRC,RDC,DR Congo,Congo",
    ("CG", COUNTRY, "Republic of the Congo"): "Congo",
    ("NL", COUNTRY, "Netherlands"): "Holland,Holanda,Голландия",
    ("KR", COUNTRY, "South Korea"): "Korea",
    ("KP", COUNTRY, "North Korea"): "DPRK,КНДР",
    ("RU", COUNTRY, "Russia"): "РФ",
    ("TR", COUNTRY, "Türkiye"): "Turkey",
    ("MM", COUNTRY, "Myanmar"): "Burma",
    ("CZ", COUNTRY, "Czechia"): "Czech Republic",
    ("BA", COUNTRY, "Bosnia and Herzegovina"): "Bosnia",
    ("PS", COUNTRY, "Palestinian Territories"): "Palestine,Palestina,Палестина,فلسطين,巴勒斯坦",
    ("NZ", COUNTRY, "New Zealand"): "NZ",
    ("ID", COUNTRY, "Indonesia"): "印尼",
    ("AU", COUNTRY, "Australia"): "澳洲",
    ("HK", COUNTRY, "Hong Kong"): "香港",
    ("MO", COUNTRY, "Macao"): "Macau,澳门",
    ("SY", COUNTRY, "Syria"): "سورية",
    ("CN", REGION, "Tibet"): "西藏自治区,Xizang",
    ("CN", REGION, "Inner Mongolia"): "内蒙古自治区",
    ("CN", REGION, "Ningxia"): "宁夏回族自治区",
    ("CN", REGION, "Guangxi"): "广西壮族自治区",
    ("CN", REGION, "Xinjiang"): "新疆维吾尔自治区",
    ("UA", REGION, "Crimea"): "Крым,Крим,克里米亚",
    ("PS", REGION, "Gaza Strip"): "Gaza,Газа,غزة,قطاع غزة,加沙",
    ("US", REGION, "California"): "加州",
    ("AU", REGION, "New South Wales"): "NSW",
    ("AU", REGION, "Queensland"): "QLD",
    ("US", TOWN, "New York City"): "NYC,NY,N.Y.,New York",
    ("US", TOWN, "Los Angeles"): "L.A.",
    ("US", TOWN, "Washington"): "DC,D.C.,Washington D.C.",
    ("US", TOWN, "Philadelphia"): "Philly",
    ("US", TOWN, "Las Vegas"): "Vegas",
    ("MX", TOWN, "Mexico City"): "CDMX",
    ("RU", TOWN, "Saint Petersburg"): "Петербург",
}

# These are no places. As the longest name wins, they also hide the places inside them.
NO_PLACES = (
    *(
        "North America",
        "South America",
        "Central America",
        "Latin America",
        "América Latina",
        "América del Sur",
    ),
    *("Latin American", "South American", "African American", "Native American", "Captain America"),
    *(
        "Copa América",
        "Bank of America",
        "Indian Ocean",
        "Gulf of Mexico",
        "Scotland Yard",
        "New England",
        "Middle East",
    ),
    *("New York Times", "NY Times", "New York Post", "Washington Post", "Los Angeles Times", "USA Today"),
    *("Times of India", "France 24", "France Info", "France Inter", "Ouest France"),
    *("March", "May", "August", "Mars", "Mai", "Marzo", "Abril", "Mayo", "Julio", "Agosto", "Christmas"),
    *("北京时间", "中国新闻网", "中国青年报", "中国日报", "纽约时报", "华盛顿邮报", "印度洋", "新京报"),
)
