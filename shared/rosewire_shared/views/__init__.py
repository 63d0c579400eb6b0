"""The views: each is one kind of evidence that two nodes are about the same thing. contract.py says what one is."""

from rosewire_shared.views.contract import Views
from rosewire_shared.views.links import LinkView
from rosewire_shared.views.meaning import MeaningView
from rosewire_shared.views.places import PlaceView
from rosewire_shared.views.posts import PostView
from rosewire_shared.views.times import TimeView
from rosewire_shared.views.words import WordView

DEFAULT_VIEWS: Views = (WordView(), PostView(), TimeView(), PlaceView(), MeaningView(), LinkView())
