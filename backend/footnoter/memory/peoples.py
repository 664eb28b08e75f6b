"""Words for a nationality, people or faith. Their endings alone would also take in Julian, Duncan and Trish."""

PEOPLES = "|".join(
    """Afghan African Albanian Algerian American Arab Argentine Argentinian Armenian Asian Australian Austrian
    Bangladeshi Basque Belarusian Belgian Black Bolivian Bosnian Brazilian British Buddhist Bulgarian Cambodian
    Canadian Catalan Catholic Chilean Chinese Colombian Croatian Cuban Cypriot Czech Danish Dominican Dutch
    Ecuadorian Egyptian Emirati English Estonian Ethiopian European Filipin[ao] Finnish Flemish French Georgian
    German Ghanaian Greek Haitian Hindu Hispanic Hungarian Icelandic Indian Indonesian Iranian Iraqi Irish Israeli
    Italian Jain Jamaican Japanese Jewish Jordanian Kazakh Kenyan Korean Kurdish Latin[ao] Latvian Lebanese
    Lithuanian Malaysian Maltese M[aā]ori Mexican Mongolian Mormon Moroccan Muslim Nepal(?:i|ese) Nigerian Norwegian
    Orthodox Pakistani Palestinian Persian Peruvian Polish Portuguese Protestant Romanian Russian Saudi Scottish
    Senegalese Serbian Sikh Singaporean Slovak Slovenian Somali Spanish Sudanese Swedish Swiss Syrian Taiwanese
    Tanzanian Thai Tunisian Turkish Ugandan Ukrainian Uruguayan Uzbek Venezuelan Vietnamese Welsh Zimbabwean
    Sri.Lankan Puerto.Rican Costa.Rican""".split()  # noqa: SIM905
)
