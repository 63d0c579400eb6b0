// Which part of the world a map of some width and height shows. A view is its centre and its pixels per degree.

const WHOLE_WORLD = { west: -180, south: -60, east: 180, north: 84 };
// A town and its surroundings, beyond which the outline has no more to show.
const FEWEST_DEGREES_WIDE = 2;

export function insideArea(area, lat, lon) {
  return !area || (lat >= area.south && lat <= area.north && lon >= area.west && lon <= area.east);
}

function scaleToFit({ west, south, east, north }, width, height) {
  return Math.min(width / (east - west), height / (north - south));
}

/** Keeps a span of `length` within the bounds, or centres it on them if it is longer. */
function centreWithin(centre, length, least, most) {
  if (length >= most - least) return (least + most) / 2;
  return Math.min(Math.max(centre, least + length / 2), most - length / 2);
}

export class WorldView {
  constructor(lon, lat, scale, width, height) {
    const smallest = scaleToFit(WHOLE_WORLD, width, height);
    this.scale = Math.min(Math.max(scale, smallest), width / FEWEST_DEGREES_WIDE);
    this.isWhole = this.scale < smallest * 1.01;
    this.lon = centreWithin(lon, width / this.scale, WHOLE_WORLD.west, WHOLE_WORLD.east);
    this.lat = centreWithin(lat, height / this.scale, WHOLE_WORLD.south, WHOLE_WORLD.north);
    [this.width, this.height] = [width, height];
  }

  /** The view that shows all of an area. One from a mistyped address shows the world. */
  static of(area, width, height) {
    const isSound = area && area.east >= area.west && area.north >= area.south;
    const shown = isSound ? area : WHOLE_WORLD;
    const [lon, lat] = [(shown.west + shown.east) / 2, (shown.south + shown.north) / 2];
    return new WorldView(lon, lat, scaleToFit(shown, width, height), width, height);
  }

  /** Null for the whole world, so that stories without a place stay listed. */
  get area() {
    if (this.isWhole) return null;
    const [across, up] = [this.width / this.scale / 2, this.height / this.scale / 2];
    const round = (degrees) => Math.round(degrees * 100) / 100;
    return {
      west: round(this.lon - across),
      south: round(this.lat - up),
      east: round(this.lon + across),
      north: round(this.lat + up),
    };
  }

  pixelOf(lat, lon) {
    return [this.width / 2 + (lon - this.lon) * this.scale, this.height / 2 - (lat - this.lat) * this.scale];
  }

  dragged(right, down) {
    const [lon, lat] = [this.lon - right / this.scale, this.lat + down / this.scale];
    return new WorldView(lon, lat, this.scale, this.width, this.height);
  }

  /** What lies under the pixel stays there. */
  zoomed(factor, x = this.width / 2, y = this.height / 2) {
    const { scale } = new WorldView(0, 0, this.scale * factor, this.width, this.height);
    const shrink = 1 / this.scale - 1 / scale;
    const [lon, lat] = [this.lon + (x - this.width / 2) * shrink, this.lat - (y - this.height / 2) * shrink];
    return new WorldView(lon, lat, scale, this.width, this.height);
  }
}
