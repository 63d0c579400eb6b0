"""The words in which languages with spaces give figures. They are folded, and "_" joins a phrase."""

from typing import NamedTuple


class Vocabulary(NamedTuple):
    # Each of these three has the words for the dead, the injured and the missing.
    states: tuple[str, str, str]  # They follow a number: "3 dead".
    verbs: tuple[str, str, str]  # They precede one: "kills 3".
    tolls: tuple[str, str, str]  # They name the count: "death toll".
    counts: str  # With a state they name it too: "number of dead".
    rises: str  # What a toll does on its way to a number.
    links: str  # They stand between a toll and its number.
    people: str
    groups: str  # People who may be only some of the victims.
    helpers: str  # They stand between people and their state.
    floors: str  # "At least" leaves a number exact.
    roughly: str
    hedges: str
    onward: str  # They may follow a bare number of victims.
    articles: str
    ranges: str
    partial: str  # The number after them is an addition, a part or no count at all.
    things: str  # What else is counted or killed.
    unreal: str  # Their sentence reports no figure of this happening.
    modals: str  # From their clause onwards, a sentence is about what may come.
    denials: str  # Their clause gives a figure only to take it back.
    origins: str  # They lead the number that a toll has moved from.
    since: str  # A year after them dates another happening than the figure's.
    quakes: str
    scales: str
    degrees: str
    aftershocks: str
    units: str  # From one upwards. "/" parts the forms of a word, and "-" is a number that has no word.
    tens: str  # From twenty.
    hundreds: str  # From one hundred.
    thousand: str
    conjunction: str


ENGLISH = Vocabulary(
    states=(
        "dead killed died die dies deaths fatalities fatality perish perished drowned drown slain murdered "
        "massacred gunned_down lives_lost lost_their_lives lose_their_lives bodies_recovered",
        "injured wounded hurt injuries",
        "missing unaccounted",
    ),
    verbs=(
        "kill kills killed killing murdered massacred claims claimed claiming claimed_the_lives_of death_of "
        "deaths_of",
        "injure injures injured injuring wounds wounded wounding hurts",
        "",
    ),
    tolls=("death_toll deathtoll toll death_count body_count", "injury_toll injury_count", ""),
    counts="number_of",
    rises="rises rise rose risen rising climbs climb climbed jumps jumped soars soared mounts grows grew "
    "increases increased reaches reach reached hits hit stands raised raises raise revised lowered lowers "
    "lower falls drops now",
    links="to at is",
    people="people ppl persons person lives victims others",
    groups="men women man woman children kids child students workers passengers civilians soldiers troops "
    "police policemen officers officer cops firefighters miners tourists pilgrims migrants residents villagers "
    "hostages journalists protesters patients crew members worshippers guards teens",
    helpers="are were was have has had been now confirmed reported reportedly found left shot still remain "
    "remains known officially pronounced declared already listed as being total said",
    floors="at_least atleast a_total_of",
    roughly="more_than over about around some nearly almost tops topped passes passed surpasses surpassed "
    "exceeds exceeded crosses crossed past above nears approaches close_to",
    hedges="feared presumed believed up_to as_many_as possibly unconfirmed estimated",
    onward="in on near as after and or so during when while with including across from by for since amid via "
    "but says say today yesterday overnight officials outside off",
    articles="a an the his her their my your it me him them us you",
    ranges="to or",
    partial="another additional further including includes among of_the of_them of_whom no not every each "
    "which this aged age boeing highway flight number route chapter season episode top last first",
    things="more new year years yr yrs yo old month months week weeks day days hour hours hrs minute minutes "
    "mins seconds times percent pct mph km kph miles metre metres meter meters feet "
    "acres am pm million billion dollars homes houses "
    "buildings structures structure cars planes animals dogs cats birds cows cattle sheep pigs horses fish whales "
    "dolphins elephants chickens trees jobs games points goals players suspect suspects gunman gunmen attacker "
    "attackers terrorists terrorist shooter bomber bombers militants zombies batteries pixels phones ends links "
    "road roads bridge booth tax free threats threat penalty sentence sentences row",
    unreal="if imagine unless wish lol lmao haha hahaha weeks_ago months_ago year_ago years_ago yrs_ago "
    "decades_ago last_year anniversary every_year each_year a_year per_year every_day per_day annually on_this_day",
    modals="would could might will",
    denials="false untrue not_true fake hoax denies denied deny incorrect earlier_reports",
    origins="from",
    since="since",
    quakes="earthquake earthquakes quake quakes tremor temblor",
    scales="magnitude mag richter mw ml",
    degrees="",
    aftershocks="aftershock aftershocks",
    units="one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    tens="twenty thirty forty fifty sixty seventy eighty ninety",
    hundreds="hundred",
    thousand="thousand",
    conjunction="and",
)

SPANISH = Vocabulary(
    states=(
        "muertos muertas muerto muerta muertes fallecidos fallecidas fallecido fallecida victimas_mortales "
        "victimas_fatales victima_mortal decesos murieron mueren muere murio fallecieron fallecen asesinados "
        "asesinadas perdieron_la_vida",
        "heridos heridas herido herida lesionados lesionadas",
        "desaparecidos desaparecidas desaparecido desaparecida",
    ),
    verbs=(
        "mata matan mato mataron matando mueren murieron fallecen fallecieron asesinan la_vida_de la_vida_a "
        "muerte_de muerte_a",
        "hiere hieren hirio",
        "desaparecen",
    ),
    tolls=("", "", ""),
    counts="numero_de cifra_de saldo_de balance_de cantidad_de total_de",
    rises="sube suben subio asciende ascienden ascendio aumenta aumentan aumento eleva elevan elevo llega llegan "
    "alcanza baja rebaja reduce suman ya_son",
    links="a en es_de",
    people="personas persona victimas",
    groups="hombres mujeres ninos menores jovenes estudiantes trabajadores obreros pasajeros civiles soldados "
    "militares policias bomberos mineros turistas migrantes rehenes periodistas manifestantes",
    helpers="han ha habrian resultaron resultan resultado fueron son estan siguen continuan permanecen ya los las",
    floors="al_menos por_lo_menos como_minimo",
    roughly="mas_de casi unos unas cerca_de alrededor_de supera superan supera_los superan_los",
    hedges="hasta posibles",
    onward="en y e tras por durante segun con",
    articles="el la su mi tu",
    ranges="o",
    partial="otros otras otro entre_ellos entre_ellas incluidos incluyendo ni ningun cada",
    things="mas nuevos nuevas ano anos meses semanas dias horas minutos veces por_ciento km kilometros metros "
    "millones casas viviendas edificios animales perros gatos vacas aves peces pajaros toros goles puntos "
    "sospechoso sospechosos terroristas atacantes de_risa de_hambre de_sueno de_miedo viviente vivientes",
    unreal="imagina ojala jaja jajaja aniversario ano_pasado cada_ano al_ano cada_dia",
    modals="si podria podrian",
    denials="falso falsa falsos no_hay no_hubo no_son no_es_cierto desmiente desmienten",
    origins="de",
    since="desde",
    quakes="terremoto sismo seismo temblor",
    scales="magnitud richter",
    degrees="grados",
    aftershocks="replica replicas",
    units="un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis "
    "diecisiete dieciocho diecinueve - veintiun/veintiuno/veintiuna veintidos veintitres veinticuatro "
    "veinticinco veintiseis veintisiete veintiocho veintinueve",
    tens="veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
    hundreds="cien/ciento doscientos/doscientas trescientos/trescientas cuatrocientos/cuatrocientas "
    "quinientos/quinientas seiscientos/seiscientas setecientos/setecientas ochocientos/ochocientas "
    "novecientos/novecientas",
    thousand="mil",
    conjunction="y",
)

FRENCH = Vocabulary(
    states=(
        "morts mortes mort morte tues tuees tue tuee deces decedes decedees decede decedee meurent peri "
        "perissent perdu_la_vie trouve_la_mort",
        "blesses blessees blesse blessee",
        "disparus disparues disparu disparue",
    ),
    verbs=("tue tuent tuant tuer mort_de la_vie_a deces_de", "blesse blessent blessant", ""),
    tolls=("bilan", "", ""),
    counts="nombre_de nombre_des",
    rises="monte grimpe passe eleve alourdit atteint porte revu ramene",
    links="a est_de",
    people="personnes personne victimes",
    groups="hommes femmes enfants jeunes etudiants eleves ouvriers passagers civils soldats militaires policiers "
    "gendarmes pompiers mineurs touristes migrants otages journalistes manifestants",
    helpers="sont ont ete est auraient seraient portes portees porte portee toujours retrouves retrouvees deja",
    floors="au_moins",
    roughly="plus_de pres_de environ quelque depasse depasse_les",
    hedges="jusqu_a",
    onward="en dans et apres lors selon au aux sur dont",
    articles="le la les l son sa ses mon ma",
    ranges="ou",
    partial="dont parmi aucun chaque pas",
    things="autres nouveaux de_plus supplementaires an ans mois semaines jours heures h minutes fois km metres "
    "millions maisons animaux chiens chats vaches buts points suspect suspects terroriste terroristes "
    "assaillants de_rire de_faim vivant vivants",
    unreal="imagine imaginez mdr ptdr anniversaire an_dernier annee_derniere par_an "
    "chaque_annee par_jour chaque_jour",
    modals="si pourrait pourraient",
    denials="faux fausse pas_eu dement dementent",
    origins="de",
    since="depuis",
    quakes="seisme tremblement_de_terre secousse",
    scales="magnitude richter",
    degrees="degres",
    aftershocks="replique repliques",
    units="un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize",
    tens="vingt trente quarante cinquante soixante septante "
    "quatre_vingt/quatre_vingts/quatre_-_vingt/quatre_-_vingts nonante",
    hundreds="cent/cents",
    thousand="mille",
    conjunction="et",
)

PORTUGUESE = Vocabulary(
    states=(
        "mortos mortas morto morta mortes morte morreram morrem morreu morre vitimas_fatais vitima_fatal "
        "vitimas_mortais obitos falecidos assassinados perderam_a_vida",
        "feridos feridas ferido ferida",
        "desaparecidos desaparecidas desaparecido desaparecida",
    ),
    verbs=(
        "mata matam matou mataram matando morrem morreram morte_de a_vida_de",
        "fere ferem feriu",
        "",
    ),
    tolls=("", "", ""),
    counts="numero_de total_de balanco_de",
    rises="sobe sobem subiu chega chegam chegou aumenta aumentou eleva vai cai caiu corrige revisa ja_sao",
    links="para pra a em e_de",
    people="pessoas pessoa vitimas",
    groups="homens mulheres criancas jovens estudantes trabalhadores operarios passageiros civis soldados "
    "militares policiais bombeiros mineiros turistas migrantes refens jornalistas manifestantes",
    helpers="foram ficaram ficam ficou estao sao seguem continuam ja teriam os confirmadas confirmados",
    floors="pelo_menos ao_menos no_minimo",
    roughly="mais_de quase cerca_de passa_de passam_de ultrapassa",
    hedges="ate",
    onward="em no na nos nas e apos por durante segundo com",
    articles="o seu sua meu minha",
    ranges="ou",
    partial="mais outros outras outro entre_eles incluindo nenhum cada",
    things="novos novas ano anos meses semanas dias horas minutos vezes por_cento km metros milhoes casas "
    "animais caes cachorros gatos bois peixes coelhos gols pontos suspeito suspeitos terroristas de_rir de_fome "
    "de_sono vivo vivos",
    unreal="imagina kkk kkkk rsrs aniversario ano_passado por_ano por_dia",
    modals="poderia poderiam",
    denials="falso falsa nao_ha nao_houve nao_sao desmente desmentem",
    origins="de",
    since="desde",
    quakes="terremoto terramoto sismo tremor",
    scales="magnitude richter",
    degrees="graus",
    aftershocks="replica replicas",
    units="um/uma dois/duas tres quatro cinco seis sete oito nove dez onze doze treze catorze/quatorze quinze "
    "dezesseis/dezasseis dezessete/dezassete dezoito dezenove/dezanove",
    tens="vinte trinta quarenta cinquenta sessenta setenta oitenta noventa",
    hundreds="cem/cento duzentos/duzentas trezentos/trezentas quatrocentos/quatrocentas quinhentos/quinhentas "
    "seiscentos/seiscentas setecentos/setecentas oitocentos/oitocentas novecentos/novecentas",
    thousand="mil",
    conjunction="e",
)

_ITALIAN_UNITS = "uno due tre quattro cinque sei sette otto nove"
_ITALIAN_TENS = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta"
# Italian writes a number as one word, and drops a vowel in "ventuno" and "ventotto".
_ITALIAN_COMPOUNDS = " ".join(
    f"{ten} " + " ".join((ten[:-1] if unit[0] in "uo" else ten) + unit for unit in _ITALIAN_UNITS.split())
    for ten in _ITALIAN_TENS.split()
)

ITALIAN = Vocabulary(
    states=(
        "morti morte morto morta vittime vittima decessi deceduti decedute uccisi uccise muoiono perso_la_vita",
        "feriti ferite ferito ferita",
        "dispersi disperse disperso dispersa",
    ),
    verbs=("uccide uccidono ucciso uccisi uccidendo muoiono morte_di la_vita_a", "ferisce ferendo", ""),
    tolls=("bilancio", "", ""),
    counts="numero_dei numero_delle numero_di bilancio_dei bilancio_delle",
    rises="sale salgono salito saliti salite arriva aumenta aumentano scende raggiunge",
    links="a ad e_di",
    people="persone persona",
    groups="uomini donne bambini ragazzi giovani studenti operai lavoratori passeggeri civili soldati militari "
    "poliziotti agenti minatori turisti migranti ostaggi giornalisti manifestanti",
    helpers="sono hanno stati state rimasti rimaste risultano sarebbero ancora gia i le",
    floors="almeno",
    roughly="piu_di oltre quasi circa supera",
    hedges="fino_a forse",
    onward="in e ed nel nella dopo per durante secondo con",
    articles="il la lo suo sua mio mia",
    ranges="o",
    partial="altri altre altro altra tra_cui di_cui nessun ogni sei_morto sei_morta",
    things="nuovi in_piu anno anni mesi settimane giorni ore minuti volte per_cento km metri milioni miliardi "
    "euro case animali cani gatti mucche gol punti sospetti terroristi di_fame di_sonno dal_ridere viventi",
    unreal="immagina ahah ahahah anniversario anni_fa anno_scorso ogni_anno all_anno",
    modals="se potrebbe potrebbero",
    denials="falso falsa non_ci_sono non_e_vero smentisce smentita",
    origins="da",
    since="dal",
    quakes="terremoto sisma scossa",
    scales="magnitudo richter ml",
    degrees="gradi",
    aftershocks="replica repliche assestamento",
    units="un/uno/una due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici "
    f"sedici diciassette diciotto diciannove {_ITALIAN_COMPOUNDS}",
    tens=_ITALIAN_TENS,
    hundreds="cento duecento trecento quattrocento cinquecento seicento settecento ottocento novecento",
    thousand="mille/mila",
    conjunction="e",
)

VOCABULARIES = (ENGLISH, SPANISH, FRENCH, PORTUGUESE, ITALIAN)
