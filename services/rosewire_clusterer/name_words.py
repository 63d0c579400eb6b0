"""Words that are written with a capital without being the name of a person or an organisation."""

from functools import cache

import numpy as np

from rosewire_shared.kernels.compiled import Array, kernel
from rosewire_shared.kernels.key_table import new_table, setdefault
from rosewire_shared.places.gazetteer import terms_of

OUTSIDE = 0  # It is no part of a name: "President", "Monday", "LOL".
PARTICLE = 1  # It may join two parts of a name: "Ana de Silva".
WEAK = 2  # It may be part of a name, but makes none: "May", "North", "News".
THING = 3  # It shows that the name is of something else: "Elm Street", "World Cup".
ARTICLE = 4  # It joins only after a particle or with a capital: "Jan van der Berg", "Anne Le Roux".
CREDIT = 5  # The name after it is the post's source.

_WORDS = {
    OUTSIDE: """
        mr mrs ms dr sir president vice prime minister pm secretary senator rep gov governor mayor judge officer
        chairman prof professor gen sgt capt ceo presidente presidenta ministro ministra sr sra
        président présidente ministre mme monsieur madame herr frau президент
        monday tuesday wednesday thursday friday saturday sunday mondays fridays saturdays sundays
        lunes martes miércoles jueves viernes sábado lundi mardi mercredi jeudi vendredi samedi dimanche
        god gods allah dios deus dieu dio gott бог господи
        rt mt ht cc ff dm rip omg lol lmao lmfao wtf smh fyi btw ok ps tv hd dj pls plz mdr ptdr am gmt utc est edt
        gdp pib pst pdt bst cet ft vs breaking update updated urgent urgente video vidéo videos photo photos foto fotos
        watch live alert alerte flash exclusive exclu direct видео фото срочно
        """,
    PARTICLE: "de del da do dos di du van von bin ibn al el of",
    ARTICLE: "der den la le",
    WEAK: """
        january february march april may june july august september october november december
        jan feb mar apr jun jul aug sep sept oct nov dec
        enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
        janvier février mars avril mai juin juillet août septembre octobre novembre décembre
        north south east west northern southern eastern western central middle upper lower new old metro downtown
        norte sur sul nord sud ouest san santa saint st latin latina europe european europa africa african afrique
        asia asian asie arab arabs muslim muslims islam islamic christian christians jew jews jewish catholic hindu
        jesus christ lord christmas xmas easter eid diwali halloween ramadan noël navidad internet earth
        news noticias info world top big good great happy best last first latest today please thanks
        three four five six seven eight nine ten dozens tens hundreds thousands
        twitter facebook youtube instagram
        """,
    THING: """
        street avenue ave road square bridge park river lake valley canyon mountain mountains mount island islands
        bay beach coast ocean sea gulf county province district region airport station stadium arena hall tower
        gare tour plaza rue calle avenida río monte isla île hurricane typhoon cyclone storm huracán
        coupe champions series championship games olympics marathon festival prize prix premio award awards war act
        day night week cup copa fire flood earthquake
        """,
    CREDIT: "via",
}


@kernel
def _table_of(terms: Array, roles: Array) -> Array:
    table = new_table(len(terms))
    for word in range(len(terms)):
        setdefault(table, terms[word], roles[word])
    return table


@cache
def word_roles() -> Array:
    """Gives a table from each word's term to its role."""
    roles = {word: role for role, words in _WORDS.items() for word in words.split()}
    return _table_of(terms_of(list(roles)), np.array(list(roles.values())))
